package io.offkv.store.etcd;

import io.etcd.jetcd.api.KeyValue;
import io.etcd.jetcd.api.RangeResponse;
import io.offkv.kv.Entry;
import io.offkv.kv.Snapshot;
import io.offkv.kv.spi.Futures;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Reads subtrees at one revision, in pages. */
final class TreeRead {

    private static final int FIRST_PAGE_KEYS = 2048;
    private static final int PAGE_BYTES = 8 * 1024 * 1024;

    /** For each page etcd walks the whole rest of the range, so only a bounded number of pages keeps the time linear. */
    private static final int MOST_PAGES = 16;

    private record Part(Range range, long pageKeys) {}

    private final KeySpace space;
    private final PagedRead read;
    private final Deque<Part> unread = new ArrayDeque<>();
    private final List<Entry> entries = new ArrayList<>();
    private long largestRange;

    private TreeRead(KeySpace space, PagedRead read) {
        this.space = space;
        this.read = read;
    }

    static CompletableFuture<Snapshot> of(List<String> keys, KeySpace space, PagedRead read) {
        TreeRead tree = new TreeRead(space, read);
        space.subtrees(keys).forEach(range -> tree.unread.add(new Part(range, FIRST_PAGE_KEYS)));
        return Futures.repeat(tree::nextPage);
    }

    private CompletableFuture<Optional<Snapshot>> nextPage() {
        List<Part> parts = Stream.generate(unread::remove)
                .limit(Math.min(unread.size(), Transactions.MAX_OPERATIONS))
                .toList();
        return read.page(parts.stream()
                        .map(part -> part.range().request().setLimit(part.pageKeys()))
                        .toList())
                .thenApply(pages -> {
                    for (int i = 0; i < parts.size(); i++) {
                        take(parts.get(i).range(), pages.get(i));
                    }
                    return unread.isEmpty() ? Optional.of(Snapshot.of(read.revision(), entries)) : Optional.empty();
                });
    }

    private void take(Range range, RangeResponse page) {
        long bytes = 0;
        for (KeyValue stored : page.getKvsList()) {
            bytes += stored.getKey().size() + (long) stored.getValue().size();
            String key = space.keyOf(stored.getKey());
            if (key != null) {
                entries.add(KeySpace.entry(key, stored));
            }
        }
        if (page.getMore()) {
            largestRange = Math.max(largestRange, page.getCount());
            long fitting = (long) PAGE_BYTES * page.getKvsCount() / bytes;
            unread.add(new Part(
                    range.after(page.getKvs(page.getKvsCount() - 1).getKey()),
                    Math.max(fitting, largestRange / MOST_PAGES + 1)));
        }
    }
}
