package io.offkv.it.kit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** A process that a test started. Its output goes to a file under target/logs. It ends with the JVM at the latest. */
public final class Child implements AutoCloseable {

    private static final Set<Child> RUNNING = ConcurrentHashMap.newKeySet();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> RUNNING.forEach(Child::kill)));
    }

    private final ProcessBuilder builder;
    private final Path log;
    private volatile Process process;

    private Child(String name, ProcessBuilder builder) {
        try {
            log = Files.createTempFile(
                    Files.createDirectories(Path.of("target", "logs").toAbsolutePath()), name + "-", ".log");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        this.builder = builder.redirectErrorStream(true).redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
        restart();
    }

    public static Child start(String name, List<String> command) {
        return start(name, new ProcessBuilder(command));
    }

    public static Child start(String name, ProcessBuilder builder) {
        return new Child(name, builder);
    }

    /** Runs a command to its end and returns its output. Fails unless it exits with 0. */
    public static String run(List<String> command) {
        return run(new ProcessBuilder(command), Duration.ofMinutes(1));
    }

    public static String run(ProcessBuilder builder, Duration limit) {
        try (Child child = start(Path.of(builder.command().get(0)).getFileName().toString(), builder)) {
            int status = child.awaitExit(limit);
            String output = child.output();
            if (status != 0) {
                throw new IllegalStateException(builder.command().get(0) + " exited with " + status + ":\n" + output);
            }
            Files.delete(child.log);
            return output;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Starts the same command again, after it has ended. */
    public void restart() {
        try {
            process = builder.start();
            RUNNING.add(this);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public long pid() {
        return process.pid();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    public String output() {
        try {
            return new String(Files.readAllBytes(log), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Waits until the output contains the text; fails at once if the process ends without it. */
    public void awaitOutput(String text) {
        await().atMost(Duration.ofMinutes(2))
                .pollInterval(Duration.ofMillis(25))
                .until(() -> !isAlive() || output().contains(text));
        assertThat(output()).contains(text);
    }

    /** Writes a line to its standard input. */
    public void send(String line) {
        try {
            process.getOutputStream().write((line + "\n").getBytes(UTF_8));
            process.getOutputStream().flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public int awaitExit(Duration limit) {
        return process.onExit()
                .orTimeout(limit.toMillis(), TimeUnit.MILLISECONDS)
                .join()
                .exitValue();
    }

    /** SIGTERM, and waits for the end. */
    public void terminate() {
        process.toHandle().destroy();
        awaitExit(Duration.ofMinutes(1));
    }

    /** SIGKILL to it and its own children, and waits for the end. */
    public void kill() {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
        awaitExit(Duration.ofMinutes(1));
        RUNNING.remove(this);
    }

    /** SIGSTOP to it and its own children. */
    public void pause() {
        signal("STOP");
    }

    public void resume() {
        signal("CONT");
    }

    private void signal(String name) {
        run(List.of("sh", "-c", "kill -" + name + " " + pid()));
        String descendants =
                process.descendants().map(child -> " " + child.pid()).collect(Collectors.joining());
        if (!descendants.isEmpty()) {
            // One may have ended since it was listed.
            run(List.of("sh", "-c", "kill -" + name + descendants + " || true"));
        }
    }

    @Override
    public void close() {
        kill();
    }
}
