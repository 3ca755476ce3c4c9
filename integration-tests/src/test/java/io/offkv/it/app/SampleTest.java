package io.offkv.it.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.it.kit.Cluster;
import io.offkv.it.kit.Eventually;
import io.offkv.it.kit.TestStore;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SampleTest {

    @ParameterizedTest
    @MethodSource("io.offkv.it.kit.TestStore#real")
    void doesTheMainJob(TestStore store) throws Exception {
        Cluster cluster = store.shared();
        String prefix = TestStore.freshPrefix();
        String url = "--offkv.url=" + cluster.url(prefix);
        try (Sample first = Sample.start(url, MainJob.LONG_LEASE);
                Sample second = Sample.start(url, MainJob.LONG_LEASE)) {
            Sample left = (Sample) MainJob.run(
                    first, second, greeting -> cluster.nativePut(prefix + "/config/sample/greeting", greeting));

            Eventually.holds(
                    () -> assertThat(left.get("/actuator/health/offkv")).contains("\"UP\""));
            assertThat(left.get("/actuator/health/offkvRegistration")).contains("\"UP\"");
            assertThat(left.get("/actuator/offkv")).contains("\"leading\":true", "\"/config/sample\"");
            assertThat(left.get("/actuator/metrics"))
                    .contains("offkv.calls", "offkv.connected", "offkv.leader", "offkv.config");
        }
    }
}
