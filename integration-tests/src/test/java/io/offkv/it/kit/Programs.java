package io.offkv.it.kit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Assumptions;

/** Finds a server's program on PATH, or else installs it once with micromamba. */
public final class Programs {

    public static final boolean AS_ROOT = System.getProperty("user.name").equals("root");

    /** Root's home is closed to the unprivileged user that PostgreSQL must run as. */
    private static final Path CACHE =
            AS_ROOT ? Path.of("/var/cache/offkv") : Path.of(System.getProperty("user.home"), ".cache", "offkv");

    private Programs() {}

    /** Skips the test if the program cannot be had, or fails it when CI=true. */
    public static synchronized Path require(String program, String condaPackage) {
        return onPath(program)
                .or(() -> installed(program, condaPackage))
                .orElseGet(() ->
                        unavailable(program, "Put it on PATH, or install micromamba so that the tests fetch it."));
    }

    public static Path unavailable(String program, String advice) {
        String message = program + " was not found. " + advice;
        if ("true".equals(System.getenv("CI"))) {
            throw new IllegalStateException(message);
        }
        // Past the capture of test output, to the console.
        try {
            new java.io.FileOutputStream(java.io.FileDescriptor.err)
                    .write(("*** TESTS SKIPPED: " + message + "\n").getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Assumptions.abort(message);
    }

    public static Optional<Path> onPath(String program) {
        return Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getenv("PATH"))
                .map(folder -> Path.of(folder, program))
                .filter(Files::isExecutable)
                .findFirst();
    }

    private static Optional<Path> installed(String program, String condaPackage) {
        Path home = CACHE.resolve(condaPackage);
        Path binary = home.resolve("bin").resolve(program);
        try (FileChannel file = FileChannel.open(
                        Files.createDirectories(CACHE).resolve("lock"),
                        StandardOpenOption.CREATE,
                        StandardOpenOption.WRITE);
                FileLock ignored = file.lock()) {
            Optional<Path> micromamba = onPath("micromamba");
            if (!Files.isExecutable(binary) && micromamba.isPresent()) {
                Child.run(
                        new ProcessBuilder(
                                micromamba.get().toString(),
                                "create",
                                "-y",
                                "-q",
                                "-p",
                                home.toString(),
                                "-c",
                                "conda-forge",
                                condaPackage),
                        Duration.ofMinutes(10));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (IllegalStateException e) {
            return Optional.of(unavailable(program, "Put it on PATH, since " + e.getMessage()));
        }
        return Optional.of(binary).filter(Files::isExecutable);
    }
}
