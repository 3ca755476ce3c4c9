package io.offkv.it.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.offkv.it.faults.work.Publisher;
import io.offkv.it.kit.Child;
import io.offkv.it.kit.Jvm;
import io.offkv.it.kit.Ports;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** A Spring app in a JVM of its own. It takes commands on its standard input, and answers each in a file. */
final class RemoteApp implements AutoCloseable {

    interface Commands {
        Object answer(String command) throws InterruptedException;
    }

    private static final String READY = "Taking commands";

    /** Otherwise a collection may leave dead objects in place, and they count as used. */
    private static final String EXACT_HEAP = "-XX:MarkSweepAlwaysCompactCount=1";

    /** Pools that are sized by the number of cores would take long to fill on a large machine. */
    private static final String SMALL_POOLS = "-XX:ActiveProcessorCount=2";

    final Child process;

    RemoteApp(Class<? extends Commands> app, String name, String url, String... arguments) {
        List<String> all = new ArrayList<>(List.of(
                app.getName(),
                "--spring.application.name=" + Publisher.APPLICATION,
                "--offkv.url=" + url,
                "--offkv.discovery.id=" + name,
                "--offkv.discovery.host=" + Ports.LOOPBACK,
                "--offkv.discovery.port=" + Ports.free()));
        all.addAll(List.of(arguments));
        process = Child.start(
                name,
                Jvm.of(RemoteApp.class).option(EXACT_HEAP).option(SMALL_POOLS).command(all.toArray(String[]::new)));
    }

    public static void main(String[] args) throws ClassNotFoundException, IOException, InterruptedException {
        try (ConfigurableApplicationContext context = new SpringApplicationBuilder(Class.forName(args[0]))
                .web(WebApplicationType.NONE)
                .run(Arrays.copyOfRange(args, 1, args.length))) {
            System.out.println(READY);
            BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            for (String line = input.readLine(); line != null; line = input.readLine()) {
                String[] commandAndFile = line.split("\t", 2);
                Object answer = context.getBean(Commands.class).answer(commandAndFile[0]);
                Path draft = Path.of(commandAndFile[1] + ".draft");
                try (ObjectOutputStream out =
                        new ObjectOutputStream(new BufferedOutputStream(Files.newOutputStream(draft)))) {
                    out.writeObject(answer);
                }
                Files.move(draft, Path.of(commandAndFile[1]));
            }
        }
    }

    void awaitReady() {
        process.awaitOutput(READY);
    }

    <T> T ask(String command, Class<T> type) {
        Path file = Path.of("target", "logs", UUID.randomUUID() + ".answer").toAbsolutePath();
        process.send(command + "\t" + file);
        await().atMost(Duration.ofMinutes(3))
                .pollInterval(Duration.ofMillis(5))
                .until(() -> Files.exists(file) || !process.isAlive());
        assertThat(process.isAlive()).as(process::output).isTrue();
        try (ObjectInputStream in = new ObjectInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
            Files.delete(file);
            return type.cast(in.readObject());
        } catch (IOException | ClassNotFoundException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        process.close();
    }
}
