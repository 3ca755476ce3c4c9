package io.offkv.coordination;

import io.offkv.kv.KvClient;
import io.offkv.kv.spi.Threads;
import java.util.concurrent.ExecutorService;
import org.jspecify.annotations.Nullable;

/** One instance of an application, which stands in any number of its elections. */
public final class Candidate implements AutoCloseable {

    private final Lines lines;
    private final String application;
    private final ExecutorService listeners = Threads.elastic("election");

    private Candidate(Lines lines, String application) {
        this.lines = lines;
        this.application = application;
    }

    /**
     * The client stays the caller's to close, after this.
     *
     * @param id how others see this instance; {@code pid@host} if null
     */
    public static Candidate open(KvClient client, String application, @Nullable String id) {
        return new Candidate(new Lines(client, id == null ? Lines.processName() : id, false), application);
    }

    public String id() {
        return lines.owner;
    }

    /** Does no I/O until {@link Election#campaign()}. */
    public Election election(String name, Election.Listener listener) {
        return new Election(lines, Layout.candidates(application, name), listener, new Mailbox(listeners));
    }

    /** Leaves every election at once. To let work finish first, {@linkplain Election#withdraw() withdraw}. */
    @Override
    public void close() {
        lines.close();
        listeners.shutdown();
    }
}
