package io.offkv.it.bench;

import java.lang.management.ManagementFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;

/** An empty app that prints its greeting and the age of its JVM once it has started. */
@EnableAutoConfiguration
public class StartupProbe {

    public static void main(String[] args) {
        ConfigurableApplicationContext context = SpringApplication.run(StartupProbe.class, args);
        long ready = System.currentTimeMillis();
        System.out.println("READY " + context.getEnvironment().getProperty("greeting") + " "
                + (ready - ManagementFactory.getRuntimeMXBean().getStartTime()) + " ms");
    }
}
