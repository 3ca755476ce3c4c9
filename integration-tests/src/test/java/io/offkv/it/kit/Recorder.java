package io.offkv.it.kit;

import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.kv.KvException;
import io.offkv.kv.Snapshot;
import io.offkv.kv.WatchEvent;
import io.offkv.kv.WatchListener;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** A listener that keeps all that it hears. */
public final class Recorder implements WatchListener {

    public final List<WatchEvent> events = Collections.synchronizedList(new ArrayList<>());
    public final List<KvException> errors = new CopyOnWriteArrayList<>();
    public final AtomicInteger recoveries = new AtomicInteger();
    private volatile Snapshot latest;

    /** Each key with its value as text. */
    public static Map<String, String> texts(Snapshot snapshot) {
        Map<String, String> texts = new TreeMap<>();
        snapshot.entries().forEach((key, entry) -> texts.put(key, entry.text()));
        return texts;
    }

    @Override
    public void onChange(WatchEvent event) {
        events.add(event);
        latest = event.snapshot();
    }

    @Override
    public void onError(KvException error) {
        errors.add(error);
    }

    @Override
    public void onRecovered() {
        recoveries.incrementAndGet();
    }

    /** Waits until the latest snapshot is exactly this. */
    public void awaitState(Map<String, String> expected) {
        Eventually.holds(() -> assertThat(latest == null ? null : texts(latest)).isEqualTo(expected));
    }
}
