package io.offkv.it.discovery;

import io.offkv.autoconfigure.OffkvAutoConfiguration;
import io.offkv.autoconfigure.OffkvDiscoveryAutoConfiguration;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.tomcat.autoconfigure.servlet.TomcatServletWebServerAutoConfiguration;
import org.springframework.cloud.client.serviceregistry.Registration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

/** A service that is quick to start. It answers each POST with its instance id, after a little work. */
@ImportAutoConfiguration({
    TomcatServletWebServerAutoConfiguration.class,
    OffkvAutoConfiguration.class,
    OffkvDiscoveryAutoConfiguration.class
})
class Shop {

    static ConfigurableApplicationContext start(String url, String... more) {
        return Apps.start(Shop.class, WebApplicationType.SERVLET, url, "shop", more);
    }

    static String idOf(ConfigurableApplicationContext app) {
        return app.getBean(Registration.class).getInstanceId();
    }

    @Bean
    HttpServlet till(Registration self) {
        return new HttpServlet() {
            @Override
            protected void doPost(HttpServletRequest request, HttpServletResponse response) throws IOException {
                LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
                response.getWriter().write(self.getInstanceId());
            }
        };
    }
}
