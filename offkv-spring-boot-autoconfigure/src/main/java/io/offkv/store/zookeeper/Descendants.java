package io.offkv.store.zookeeper;

import io.offkv.kv.Keys;
import io.offkv.kv.spi.Futures;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongConsumer;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;

/** Lists every node below a path, hidden ones too, a level a round trip. Not consistent: the erase that follows is. */
final class Descendants {

    private static final int BATCH = 256;

    private final Link link;
    private final LongConsumer sizeCheck;
    private final List<String> found = new ArrayList<>();
    private List<String> level;
    private long bytes;

    private Descendants(Link link, String top, LongConsumer sizeCheck) {
        this.link = link;
        this.sizeCheck = sizeCheck;
        this.level = List.of(top);
    }

    /** Parents come first. {@code sizeCheck} is given the bytes needed to erase them so far, and may throw. */
    static CompletableFuture<List<String>> of(Link link, String top, LongConsumer sizeCheck) {
        return Futures.repeat(new Descendants(link, top, sizeCheck)::descend);
    }

    private CompletableFuture<Optional<List<String>>> descend() {
        List<CompletableFuture<List<OpResult>>> batches = new ArrayList<>();
        for (int from = 0; from < level.size(); from += BATCH) {
            batches.add(link.read(level.subList(from, Math.min(level.size(), from + BATCH)).stream()
                    .map(Op::getChildren)
                    .toList()));
        }
        return Futures.all(batches)
                .thenApply(
                        results -> take(results.stream().flatMap(List::stream).toList()));
    }

    private Optional<List<String>> take(List<OpResult> results) {
        List<String> next = new ArrayList<>();
        for (int i = 0; i < results.size(); i++) {
            if (results.get(i) instanceof OpResult.GetChildrenResult children) {
                for (String name : children.getChildren()) {
                    String path = Keys.child(level.get(i), name);
                    bytes += MultiWrite.bytesOf(path);
                    sizeCheck.accept(bytes);
                    next.add(path);
                }
            }
        }
        found.addAll(next);
        level = next;
        return next.isEmpty() ? Optional.of(found) : Optional.empty();
    }
}
