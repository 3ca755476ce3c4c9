package io.offkv.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class StartupFailureTest {

    @EnableAutoConfiguration
    static class App {}

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --unrelated=1                             | offkv.url is not set              | offkv.enabled=false
            --offkv.url=                              | offkv.url is not set              | offkv.url=zk://
            --offkv.url=127.0.0.1:2181                | of the form scheme://             | Correct the offkv.*
            --offkv.url=zk://me:hunter2/x@127.0.0.1   | write / as %2F                    | Correct the offkv.*
            --offkv.url=redis://me:hunter2@127.0.0.1  | unknown scheme "redis"            | offkv.url=etcd://
            --offkv.url=${NO_SUCH_VARIABLE}           | placeholder that nothing defines  | Correct the offkv.*
            --offkv.url=zk://me:hunter2@127.0.0.1:PORT | did not answer                   | Check that the store runs
            """)
    void reportsTheCauseAndWhatToDo(String argument, String cause, String action, CapturedOutput output)
            throws IOException {
        // A port that this test holds and never answers on.
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            String withPort = argument.replace("PORT", Integer.toString(silent.getLocalPort()));

            assertThatThrownBy(() -> SpringApplication.run(App.class, withPort, "--offkv.timeout=300ms"))
                    .isInstanceOf(RuntimeException.class);
        }
        assertThat(output)
                .contains("APPLICATION FAILED TO START", cause, action)
                .doesNotContain("hunter2");
    }
}
