package io.offkv.it.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.it.kit.Child;
import io.offkv.it.kit.Jvm;
import io.offkv.it.kit.Maven;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Builds variants of an app in a folder outside the checkout, with the installed starter as their only offkv
 * dependency. The starter is installed in a repository that links to the user's own for everything else.
 */
final class OutsideBuild {

    /** {@code excluded} are the starter's dependencies to leave out, each {@code group:artifact}; null for no starter. */
    record Variant(String name, String boot, String cloud, List<String> excluded) {}

    private static final String VERSION = System.getProperty("offkv.version");

    private final Path folder;

    OutsideBuild(Path folder, List<Variant> variants) throws IOException {
        this.folder = folder;
        Path repository = install();
        StringBuilder modules = new StringBuilder();
        for (Variant variant : variants) {
            write(variant);
            modules.append("<module>").append(variant.name).append("</module>");
        }
        Files.writeString(folder.resolve("pom.xml"), """
                <project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>all</artifactId>
                <version>1</version><packaging>pom</packaging><modules>%s</modules></project>
                """.formatted(modules));
        Maven.run(
                folder,
                "-Dmaven.repo.local=" + repository,
                "-pl",
                "!.",
                "compile",
                "dependency:build-classpath",
                "-Dmdep.outputFile=target/class-path.txt");
    }

    List<String> jars(String variant) throws IOException {
        return List.of(Files.readString(folder.resolve(variant).resolve("target/class-path.txt"))
                .strip()
                .split(File.pathSeparator));
    }

    Child start(String variant, String... args) throws IOException {
        List<String> classPath = new ArrayList<>(jars(variant));
        classPath.add(folder.resolve(variant).resolve("target/classes").toString());
        return Jvm.of("shop.Shop").classPath(classPath).start(args);
    }

    private Path install() throws IOException {
        Path real = Path.of(System.getProperty("localRepository"));
        Path repository = folder.resolve("repository");
        linkAllBut(real, repository, "io");
        linkAllBut(real.resolve("io"), repository.resolve("io"), "offkv");
        install(repository, "offkv-parent", Path.of(".."), false);
        for (String module : List.of("offkv-spring-boot-autoconfigure", "offkv-spring-boot-starter")) {
            install(repository, module, Path.of("..", module), true);
        }
        return repository;
    }

    private static void linkAllBut(Path from, Path to, String name) throws IOException {
        Files.createDirectories(to);
        try (Stream<Path> entries = Files.list(from)) {
            for (Path entry : entries.filter(path -> !path.endsWith(name)).toList()) {
                Files.createSymbolicLink(to.resolve(entry.getFileName()), entry);
            }
        }
    }

    private static void install(Path repository, String artifact, Path module, boolean hasJar) throws IOException {
        Path home = Files.createDirectories(
                repository.resolve("io/offkv").resolve(artifact).resolve(VERSION));
        Files.copy(module.resolve("pom.xml"), home.resolve(artifact + "-" + VERSION + ".pom"));
        if (hasJar) {
            String jar = home.resolve(artifact + "-" + VERSION + ".jar").toString();
            String classes =
                    Files.createDirectories(module.resolve("target/classes")).toString();
            assertThat(ToolProvider.findFirst("jar")
                            .orElseThrow()
                            .run(System.out, System.err, "-c", "-f", jar, "-C", classes, "."))
                    .isZero();
        }
    }

    private void write(Variant variant) throws IOException {
        Path module = Files.createDirectories(folder.resolve(variant.name));
        String dependency = "<groupId>org.springframework.boot</groupId><artifactId>spring-boot-starter</artifactId>";
        if (variant.excluded != null) {
            dependency = "<groupId>io.offkv</groupId><artifactId>offkv-spring-boot-starter</artifactId><version>"
                    + VERSION + "</version>"
                    + variant.excluded.stream()
                            .map(name -> "<exclusion><groupId>%s</groupId><artifactId>%s</artifactId></exclusion>"
                                    .formatted((Object[]) name.split(":")))
                            .collect(Collectors.joining("", "<exclusions>", "</exclusions>"));
            try (InputStream source = getClass().getResourceAsStream("/outside-app/Shop.java")) {
                Files.copy(
                        source,
                        Files.createDirectories(module.resolve("src/main/java/shop"))
                                .resolve("Shop.java"));
            }
        }
        Files.writeString(module.resolve("pom.xml"), """
                <project><modelVersion>4.0.0</modelVersion>
                <parent><groupId>org.springframework.boot</groupId><artifactId>spring-boot-starter-parent</artifactId>
                <version>%s</version><relativePath/></parent>
                <groupId>shop</groupId><artifactId>%s</artifactId><version>1</version>
                <dependencyManagement><dependencies>%s</dependencies></dependencyManagement>
                <dependencies><dependency>%s</dependency></dependencies></project>
                """.formatted(
                variant.boot, variant.name, variant.cloud == null ? "" : """
                <dependency><groupId>org.springframework.cloud</groupId><artifactId>spring-cloud-dependencies</artifactId>
                <version>%s</version><type>pom</type><scope>import</scope></dependency>
                """.formatted(variant.cloud), dependency));
    }
}
