package io.offkv.discovery;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.loadbalancer.core.CachingServiceInstanceListSupplier;
import org.springframework.cloud.loadbalancer.core.ServiceInstanceListSupplier;
import reactor.core.publisher.Flux;

class PushedListCacheTest {

    private final ServiceInstance a = Records.registration("a", 1);
    private final ServiceInstance b = Records.registration("b", 2);
    private List<ServiceInstance> pushed = List.of(a, b);
    private Supplier<List<ServiceInstance>> below = () -> new ArrayList<>(pushed);
    private long now;

    private final ServiceInstanceListSupplier supplier = new CachingServiceInstanceListSupplier(
            new ServiceInstanceListSupplier() {
                @Override
                public String getServiceId() {
                    return "shop";
                }

                @Override
                public Flux<List<ServiceInstance>> get() {
                    return Flux.just(below.get());
                }
            },
            new PushedListCache(service -> pushed, () -> now));

    @Test
    void sharesThePushedListAndFollowsEachChangeAtOnce() {
        supplied();
        assertThat(supplied()).isSameAs(pushed);
        pushed = List.of(b);
        assertThat(supplied()).containsExactly(b);
    }

    @Test
    void keepsNoListThatWasOvertakenOnItsWay() {
        below = () -> {
            List<ServiceInstance> read = pushed;
            pushed = List.of(b);
            return read;
        };
        supplied();
        assertThat(supplied()).containsExactly(b);
    }

    @Test
    void aFilterBelowItIsNotBypassed() {
        supplied();
        below = () -> List.of(a);
        now += Duration.ofMillis(100).toNanos();
        assertThat(supplied()).containsExactly(a);
        assertThat(supplied()).containsExactly(a);
    }

    private List<ServiceInstance> supplied() {
        return supplier.get().blockFirst();
    }
}
