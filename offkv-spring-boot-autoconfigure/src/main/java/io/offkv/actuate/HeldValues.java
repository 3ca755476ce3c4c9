package io.offkv.actuate;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.offkv.config.ConfigStatus;
import io.offkv.kv.Entry;
import io.offkv.kv.KvClient;
import io.offkv.kv.spi.Futures;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.SanitizableData;
import org.springframework.boot.actuate.endpoint.Sanitizer;
import org.springframework.boot.actuate.endpoint.SanitizingFunction;

/** Adds its value to each held-back change, as far as Boot's sanitizing rules allow. */
public final class HeldValues {

    private static final int MAX_SHOWN = 100;

    private final KvClient client;
    private final Sanitizer sanitizer;
    private final boolean documents;

    /** Sanitizing goes by a property's name, so no value is shown if the store holds whole {@code documents}. */
    public HeldValues(KvClient client, List<SanitizingFunction> functions, boolean documents) {
        this.client = client;
        this.sanitizer = new Sanitizer(functions);
        this.documents = documents;
    }

    List<OffkvDescriptor.HeldBack> describe(List<ConfigStatus.HeldBack> changes, boolean showValues) {
        List<CompletableFuture<OffkvDescriptor.HeldBack>> described = new ArrayList<>();
        for (ConfigStatus.HeldBack change : changes) {
            CompletableFuture<Optional<Object>> value = showValues && !documents && described.size() < MAX_SHOWN
                    ? OffkvEndpoint.ifPrompt(client.async().get(change.key()))
                            .thenApply(entry -> entry.map(found -> sanitize(change, found)))
                    : completedFuture(documents ? Optional.empty() : Optional.of(SanitizableData.SANITIZED_VALUE));
            described.add(value.thenApply(shown ->
                    new OffkvDescriptor.HeldBack(change.key(), change.layer(), change.reason(), shown.orElse(null))));
        }
        return Futures.all(described).join();
    }

    private @Nullable Object sanitize(ConfigStatus.HeldBack change, Entry entry) {
        String name = change.key()
                .replaceFirst("^" + Pattern.quote(change.layer() + "/"), "")
                .replace('/', '.');
        return sanitizer.sanitize(new SanitizableData(null, name, entry.text()), true);
    }
}
