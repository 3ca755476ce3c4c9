package io.offkv.it.discovery;

import java.util.List;
import java.util.function.Supplier;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.cloud.client.loadbalancer.LoadBalanced;
import org.springframework.cloud.loadbalancer.cache.LoadBalancerCacheManager;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.reactive.JdkClientHttpConnector;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.WebClient;

/** Calls the shop through LoadBalancer. It sends POSTs, which nothing retries. */
@EnableAutoConfiguration
class Caller {

    static ConfigurableApplicationContext start(String url, String... more) {
        return Apps.start(Caller.class, WebApplicationType.NONE, url, "caller", more);
    }

    /** Through RestClient and through WebClient. Each returns the id of the instance that answered. */
    static List<Supplier<String>> calls(ConfigurableApplicationContext caller) {
        RestClient blocking = caller.getBean(RestClient.Builder.class).build();
        WebClient reactive = caller.getBean(WebClient.Builder.class).build();
        return List.of(
                () -> blocking.post().uri("http://shop/").retrieve().body(String.class),
                () -> reactive.post()
                        .uri("http://shop/")
                        .retrieve()
                        .bodyToMono(String.class)
                        .block());
    }

    @Bean
    @LoadBalanced
    RestClient.Builder restClients() {
        return RestClient.builder().requestFactory(new JdkClientHttpRequestFactory());
    }

    @Bean
    @LoadBalanced
    WebClient.Builder webClients() {
        return WebClient.builder().clientConnector(new JdkClientHttpConnector());
    }

    /** Stands where LoadBalancer's starter puts its cache, and never expires: were it used, no change would be seen. */
    @Bean
    LoadBalancerCacheManager staleForEver() {
        return new StaleForEver();
    }

    static final class StaleForEver extends ConcurrentMapCacheManager implements LoadBalancerCacheManager {}
}
