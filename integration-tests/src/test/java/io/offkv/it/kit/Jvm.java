package io.offkv.it.kit;

import java.io.File;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Builds the command line of a child JVM. */
public final class Jvm {

    /** With every interface ignored, Spring Cloud asks no name server what this machine is called. */
    private final List<String> options =
            new ArrayList<>(List.of("-Xmx1g", "-XX:+UseSerialGC", "-Dspring.cloud.inetutils.ignored-interfaces=.*"));

    private final String mainClass;
    private List<String> classPath = testClassPath();
    private boolean optimized;

    private Jvm(String mainClass) {
        this.mainClass = mainClass;
    }

    public static Jvm of(Class<?> mainClass) {
        return new Jvm(mainClass.getName());
    }

    public static Jvm of(String mainClass) {
        return new Jvm(mainClass);
    }

    public static String java() {
        return Path.of(System.getProperty("java.home"), "bin", "java").toString();
    }

    public static List<String> testClassPath() {
        String path = System.getProperty("surefire.test.class.path", System.getProperty("java.class.path"));
        return List.of(path.split(File.pathSeparator));
    }

    /** The jar or folder that holds a class. */
    public static String locationOf(Class<?> type) {
        return Path.of(URI.create(
                        type.getProtectionDomain().getCodeSource().getLocation().toString()))
                .toString();
    }

    public Jvm classPath(List<String> entries) {
        classPath = entries;
        return this;
    }

    /** Drops the jars whose file names the expression is found in. */
    public Jvm without(String jarNames) {
        Predicate<String> unwanted = Pattern.compile(jarNames).asPredicate();
        return classPath(classPath.stream()
                .filter(entry -> !unwanted.test(new File(entry).getName()))
                .toList());
    }

    public Jvm option(String option) {
        options.add(option);
        return this;
    }

    /** With the optimizing compiler, for benchmarks. Without it a JVM starts at half the cost. */
    public Jvm optimized() {
        optimized = true;
        return this;
    }

    public List<String> command(String... args) {
        List<String> command = new ArrayList<>(List.of(java()));
        command.addAll(options);
        if (!optimized) {
            command.add("-XX:TieredStopAtLevel=1");
        }
        command.addAll(List.of("-cp", String.join(File.pathSeparator, classPath), mainClass));
        command.addAll(List.of(args));
        return command;
    }

    public Child start(String... args) {
        return Child.start(mainClass.substring(mainClass.lastIndexOf('.') + 1), command(args));
    }
}
