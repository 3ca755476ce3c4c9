package io.offkv.it.discovery;

import java.util.TreeMap;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.cloud.client.discovery.DiscoveryClient;
import org.springframework.cloud.client.loadbalancer.LoadBalanced;
import org.springframework.context.annotation.Bean;
import org.springframework.web.client.RestClient;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;

/** An app that knows only Spring Cloud's interfaces, and so runs on offkv or on a peer. */
@EnableAutoConfiguration
public class NeutralApp {

    static final String READY = "The app is ready";

    public static void main(String[] args) {
        SpringApplication.run(NeutralApp.class, args);
        System.out.println(READY);
    }

    @Bean
    @LoadBalanced
    RestClient.Builder restClients() {
        return RestClient.builder();
    }

    @Bean
    RouterFunction<ServerResponse> routes(
            @Value("${spring.application.name}") String name, DiscoveryClient discovery, RestClient.Builder clients) {
        RestClient client = clients.build();
        return RouterFunctions.route()
                .GET("/name", request -> text(name))
                .GET(
                        "/call/{service}",
                        request -> text(client.get()
                                .uri("http://" + request.pathVariable("service") + "/name")
                                .retrieve()
                                .body(String.class)))
                .GET(
                        "/list/{service}",
                        request -> text(discovery.getInstances(request.pathVariable("service")).stream()
                                .map(instance -> instance.getUri() + " " + new TreeMap<>(instance.getMetadata()))
                                .toList()))
                .build();
    }

    private static ServerResponse text(Object body) {
        return ServerResponse.ok().body(body.toString());
    }
}
