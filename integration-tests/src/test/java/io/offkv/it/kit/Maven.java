package io.offkv.it.kit;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Runs the Maven that runs these tests. */
public final class Maven {

    private Maven() {}

    public static String run(Path folder, String... args) {
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("maven.home"), "bin", "mvn").toString(), "-B", "-q"));
        command.addAll(List.of(args));
        ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
        builder.environment().put("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
        return Child.run(builder, Duration.ofMinutes(8));
    }

    /**
     * The class path of an app with these dependencies, each {@code group:artifact} or with {@code :version}, plus
     * these test classes. For peers, whose auto-configuration must stay off the tests' own class path.
     */
    public static synchronized List<String> classPath(String... dependencies) {
        StringBuilder xml = new StringBuilder();
        for (String dependency : dependencies) {
            String[] parts = dependency.split(":", -1);
            xml.append("<dependency><groupId>%s</groupId><artifactId>%s</artifactId>%s</dependency>"
                    .formatted(parts[0], parts[1], parts.length > 2 ? "<version>" + parts[2] + "</version>" : ""));
        }
        try {
            Path folder = Files.createDirectories(Path.of(
                    "target", "class-paths", Integer.toHexString(xml.toString().hashCode())));
            Path result = folder.resolve("class-path.txt").toAbsolutePath();
            if (!Files.exists(result)) {
                Files.writeString(folder.resolve("pom.xml"), """
                        <project><modelVersion>4.0.0</modelVersion>
                        <parent><groupId>io.offkv</groupId><artifactId>offkv-parent</artifactId><version>%s</version>
                        <relativePath>../../../..</relativePath></parent>
                        <artifactId>peer</artifactId><dependencies>%s</dependencies></project>
                        """.formatted(System.getProperty("offkv.version"), xml));
                run(folder, "dependency:build-classpath", "-Dmdep.outputFile=" + result);
            }
            List<String> entries =
                    new ArrayList<>(List.of(Files.readString(result).strip().split(File.pathSeparator)));
            entries.add(Jvm.locationOf(Maven.class));
            return entries;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
