package io.offkv.store.etcd;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.offkv.kv.InvalidSettingsException;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvSettings;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EtcdStoreProviderTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    etcd://127.0.0.1?token=s3cret  | not a token
                    etcd://shop@127.0.0.1          | both a user name and a password
                    etcd://:s3cret@127.0.0.1       | both a user name and a password
                    etcd://127.0.0.1?layout=s3cret | use plain or liboffkv
                    etcd://127.0.0.1?tls=s3cret    | takes only layout
                    """)
    void refusesWhatItCannotHonour(String url, String cause) {
        assertThatThrownBy(() -> KvClient.openLazily(KvSettings.of(url)))
                .isInstanceOf(InvalidSettingsException.class)
                .hasMessageContaining(cause)
                .hasMessageNotContaining("s3cret");
    }
}
