package io.offkv.it.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.it.kit.Eventually;
import io.offkv.it.kit.Ports;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The demo as the README runs it: two copies with no URL, and a browser. It leaves target/sample-page.png. */
class SamplePageTest {

    @Test
    void showsEditsRejectionsAndHandOvers(@TempDir Path data) throws Exception {
        String[] embedded = {"--sample.zookeeper.port=" + Ports.free(), "--sample.zookeeper.data=" + data};
        try (Browser browser =
                        new Browser(Files.createTempDirectory(Path.of("target").toAbsolutePath(), "chromium-"));
                Sample one = Sample.start(embedded);
                Sample other = Sample.start(embedded)) {
            List.of(one, other).forEach(copy -> copy.process().awaitOutput("Started "));
            Sample host = one.process().output().contains("now runs the embedded ZooKeeper") ? one : other;
            Sample guest = host.equals(one) ? other : one;
            assertThat(host.process().output()).contains("now runs the embedded ZooKeeper");
            assertThat(guest.process().output()).doesNotContain("now runs the embedded ZooKeeper");
            browser.open(guest.uri("/"));
            Eventually.holds(() -> assertThat(browser.texts(".greeting"))
                    .containsExactly("Hello from ZooKeeper", "Hello from ZooKeeper"));

            save(browser, "greeting", "<img src=x onerror=alert(1)> é & +");
            Eventually.holds(() -> assertThat(browser.texts(".greeting"))
                    .hasSize(2)
                    .containsOnly("<img src=x onerror=alert(1)> é & +"));
            assertThat(browser.texts("img")).isEmpty();

            save(browser, "discount", "90");
            save(browser, "greeting", "Welcome to the January sale");
            Eventually.holds(() -> assertThat(browser.texts(".held li"))
                    .hasSize(2)
                    .allMatch(line -> line.contains("/config/sample/shop/discount") && line.contains("50")));
            Eventually.holds(() -> assertThat(browser.texts(".greeting")).containsOnly("Welcome to the January sale"));
            assertThat(browser.texts(".discount")).containsExactly("10%", "10%");
            Eventually.holds(() -> assertThat(browser.texts(".role")).containsExactlyInAnyOrder("leader", "follower"));
            Files.write(Path.of("target", "sample-page.png"), browser.screenshot());

            save(browser, "discount", "25");
            Eventually.holds(() -> assertThat(browser.texts(".discount")).containsExactly("25%", "25%"));
            Eventually.holds(() -> assertThat(browser.texts(".held li")).isEmpty());

            List<String> roles = browser.texts(".role");
            browser.click(".leads .resign");
            Eventually.holds(() -> assertThat(browser.texts(".role")).containsExactly(roles.get(1), roles.get(0)));

            host.process().terminate();
            guest.process().awaitOutput("now runs the embedded ZooKeeper");
            save(browser, "greeting", "Still here");
            Eventually.holds(() -> assertThat(browser.texts(".greeting")).containsExactly("Still here"));
            Eventually.holds(() -> assertThat(browser.texts(".role")).containsExactly("leader"));
        }
    }

    private static void save(Browser browser, String name, String value) {
        browser.type("#" + name, value);
        browser.click("[data-name=" + name + "] button");
    }
}
