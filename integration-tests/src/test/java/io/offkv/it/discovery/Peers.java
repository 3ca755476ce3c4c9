package io.offkv.it.discovery;

import io.offkv.it.kit.Cluster;
import io.offkv.it.kit.Jvm;
import io.offkv.it.kit.Maven;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Spring Cloud's own discovery starters, each with a class path of its own and kept to loopback. */
public final class Peers {

    private static final String WEB = "org.springframework.boot:spring-boot-starter-webmvc";

    /** What LoadBalancer's starter adds for its cache. */
    private static final Pattern CACHE_JARS = Pattern.compile("spring-boot-cache|spring-context-support|evictor");

    private Peers() {}

    public static List<String> zooKeeperClassPath() {
        return Maven.classPath(
                "org.springframework.cloud:spring-cloud-starter-zookeeper-discovery",
                "org.apache.zookeeper:zookeeper",
                WEB);
    }

    public static List<String> consulClassPath() {
        return Maven.classPath("org.springframework.cloud:spring-cloud-starter-consul-discovery", WEB);
    }

    /** The tests' class path, and LoadBalancer's cache as an app with its starter has it. */
    public static List<String> offkvClassPath() {
        return Stream.concat(
                        Jvm.testClassPath().stream(),
                        zooKeeperClassPath().stream().filter(CACHE_JARS.asPredicate()))
                .toList();
    }

    public static List<String> zooKeeperArguments(Cluster zooKeeper, String prefix) {
        return List.of(
                "--spring.cloud.zookeeper.connect-string=127.0.0.1:"
                        + zooKeeper.ports().get(0),
                "--spring.cloud.zookeeper.discovery.root=" + prefix + "/services",
                "--spring.cloud.zookeeper.discovery.instance-host=127.0.0.1");
    }

    /** Without a health check an instance passes as soon as it is registered, which is this peer at its quickest. */
    public static List<String> consulArguments(Cluster consul) {
        return List.of(
                "--spring.cloud.consul.host=127.0.0.1",
                "--spring.cloud.consul.port=" + consul.ports().get(0),
                "--spring.cloud.consul.discovery.hostname=127.0.0.1",
                "--spring.cloud.consul.discovery.ip-address=127.0.0.1",
                "--spring.cloud.consul.discovery.register-health-check=false",
                "--spring.cloud.consul.discovery.catalog-services-watch.enabled=false");
    }
}
