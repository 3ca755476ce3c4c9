package io.offkv.store.etcd;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MemberStatusTest {

    @ParameterizedTest
    @CsvSource({
        "3.4.4, true",
        "3.4.30, true",
        "3.4.31, false",
        "3.5.0-beta.4, true",
        "3.5.9, true",
        "3.5.13, false",
        "3.5.21-k3s1, false",
        "3.6.0, false",
        "3.40.1, false",
        "'', false"
    })
    void knowsWhichReleasesRevokeWhenDeposed(String version, boolean revokes) {
        assertThat(new MemberStatus(version, 1).revokesWhenDeposed()).isEqualTo(revokes);
    }
}
