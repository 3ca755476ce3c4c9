package io.offkv.store.etcd;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.protobuf.ByteString;
import io.etcd.jetcd.api.KeyValue;
import io.etcd.jetcd.api.RangeRequest;
import io.etcd.jetcd.api.RangeResponse;
import io.offkv.kv.Keys;
import io.offkv.kv.spi.Futures;
import io.offkv.kv.spi.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Lists a key's children from pages of keys without values, and jumps over the rest of any subtree in which a page
 * ends. For each page etcd walks all that is left of the range, so pages stay small only while the jumps are long.
 */
final class Listing {

    private static final int FIRST_PAGE_KEYS = 256;
    private static final int JUMPING_PAGE_KEYS = 32;
    private static final int GROWTH = 8;
    private static final int MAX_PAGE_KEYS = 1 << 17;

    /** A jump is long if it passes this share of what is left. That bounds the walks by a multiple of the range. */
    private static final int LONG_JUMP_DIVISOR = 128;

    private final String key;
    private final PagedRead read;
    private final int nameOffset;
    private final List<String> children = new ArrayList<>();
    private Range rest;
    private long pageKeys = FIRST_PAGE_KEYS;

    /** How many keys followed the last page, before any jump. */
    private long keysAfterPage = Long.MAX_VALUE;

    private Listing(String key, Range range, PagedRead read) {
        this.key = key;
        this.read = read;
        this.nameOffset = range.start().size();
        this.rest = range;
    }

    /** See {@link Store#children}. */
    static CompletableFuture<Optional<List<String>>> of(String key, KeySpace space, PagedRead read) {
        Listing listing = new Listing(key, space.listing(key), read);
        List<RangeRequest.Builder> first = new ArrayList<>(List.of(listing.request()));
        if (!key.equals(Keys.ROOT)) {
            first.add(Range.only(space.stored(key)).request().setKeysOnly(true));
        }
        return read.page(first).thenCompose(pages -> {
            if (pages.stream().allMatch(page -> page.getKvsCount() == 0)) {
                return completedFuture(Optional.empty());
            }
            Optional<List<String>> all = listing.take(pages.get(0));
            return all.isPresent()
                    ? completedFuture(all)
                    : Futures.repeat(listing::nextPage).thenApply(Optional::of);
        });
    }

    private CompletableFuture<Optional<List<String>>> nextPage() {
        return read.page(List.of(request())).thenApply(pages -> take(pages.get(0)));
    }

    private RangeRequest.Builder request() {
        return rest.request().setKeysOnly(true).setLimit(pageKeys);
    }

    /** Gives all the children if this page was the last. */
    private Optional<List<String>> take(RangeResponse page) {
        ByteString previous = null;
        for (KeyValue stored : page.getKvsList()) {
            ByteString name = stored.getKey().substring(nameOffset, endOfName(stored.getKey()));
            if (!name.equals(previous)) {
                children.add(Keys.child(key, name.toStringUtf8()));
            }
            previous = name;
        }
        if (!page.getMore()) {
            return Optional.of(children);
        }
        ByteString last = page.getKvs(page.getKvsCount() - 1).getKey();
        int end = endOfName(last);
        boolean inSubtree = end < last.size();
        rest = inSubtree
                ? rest.from(Range.startingWith(last.substring(0, end + 1)).end())
                : rest.after(last);

        long jumped = keysAfterPage - page.getCount();
        keysAfterPage = page.getCount() - page.getKvsCount();
        pageKeys = inSubtree && jumped > Math.max(FIRST_PAGE_KEYS, page.getCount() / LONG_JUMP_DIVISOR)
                ? JUMPING_PAGE_KEYS
                : Math.min(pageKeys * GROWTH, MAX_PAGE_KEYS);
        return Optional.empty();
    }

    private int endOfName(ByteString stored) {
        int end = nameOffset;
        while (end < stored.size() && stored.byteAt(end) != '/') {
            end++;
        }
        return end;
    }
}
