package io.offkv.sample;

import java.net.URI;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.client.discovery.DiscoveryClient;
import org.springframework.http.HttpStatus;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestClientException;

/** Finds every copy through discovery, and asks each what it runs with. */
@RestController
class InstancesController {

    /** {@code state} is null for a copy that is still registered but does not answer. */
    record Instance(URI uri, ShopController.@Nullable State state) {}

    private final DiscoveryClient discovery;
    private final String service;
    private final RestClient http;

    InstancesController(DiscoveryClient discovery, @Value("${spring.application.name}") String service) {
        this.discovery = discovery;
        this.service = service;
        JdkClientHttpRequestFactory requests = new JdkClientHttpRequestFactory(
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build());
        requests.setReadTimeout(Duration.ofSeconds(5));
        this.http = RestClient.builder().requestFactory(requests).build();
    }

    @GetMapping("/instances")
    List<Instance> instances() {
        return discovery.getInstances(service).stream()
                .map(ServiceInstance::getUri)
                .sorted()
                .map(this::ask)
                .toList();
    }

    @DeleteMapping("/leader")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void dismissLeader() {
        for (Instance instance : instances()) {
            if (instance.state() != null && instance.state().leader()) {
                http.put()
                        .uri(instance.uri().resolve("/resignation"))
                        .retrieve()
                        .toBodilessEntity();
            }
        }
    }

    private Instance ask(URI uri) {
        try {
            return new Instance(
                    uri, http.get().uri(uri.resolve("/state")).retrieve().body(ShopController.State.class));
        } catch (RestClientException gone) {
            return new Instance(uri, null);
        }
    }
}
