package io.offkv.store.consul;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.stream.JsonReader;
import io.offkv.kv.LimitExceededException;
import io.offkv.kv.PermissionDeniedException;
import io.offkv.kv.spi.Call;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Consul's key-value endpoints, in terms of its own paths. Every read is consistent. Blocks. */
final class KvApi {

    static final int MAX_OPS = 64;

    private static final int MAX_BODY_BYTES = 512 * 1024;

    /** A name that offkv never writes, for asking about rights. */
    private static final String ANY_CHILD = ".offkv";

    private final Http http;
    private final boolean hasToken;

    KvApi(Http http, boolean hasToken) {
        this.http = http;
        this.hasToken = hasToken;
    }

    /** An unknown token is refused in other words than a known one that lacks a right. */
    Reply ping(Call call) {
        return http.ask(target(ANY_CHILD), null, call, "Permission denied");
    }

    Optional<Row> get(String path, Call call) {
        if (!Layout.fitsUrl(path)) {
            requireReadable(List.of(path), call);
            return read(List.of(Op.get(path)), call).rows().stream().findFirst();
        }
        return list(http.ask(target(path), null, call), Row::read).stream().findFirst();
    }

    List<Row> getAll(String stem, Call call) {
        return read(List.of(Op.getAll(stem)), call).rows();
    }

    /** The names of an {@link Outline}, for any stem. */
    Set<String> names(String stem, Call call) {
        if (Layout.fitsUrl(stem)) {
            return outline(stem, call).names();
        }
        return getAll(stem, call).stream()
                .map(Row::path)
                .map(path -> path.indexOf('/', stem.length()) < 0
                        ? path
                        : path.substring(0, path.indexOf('/', stem.length()) + 1))
                .collect(Collectors.toSet());
    }

    /** The stem must fit a URL. */
    Outline outline(String stem, Call call) {
        return outlineOf(http.ask(outlineTarget(stem), null, call));
    }

    /** Returns when the index has risen above the given one, or after about {@code wait}. */
    Outline awaitOutline(String stem, long index, Duration wait, Call call) {
        return outlineOf(http.await(outlineTarget(stem) + "&index=" + index + "&wait=" + wait.toMillis() + "ms", call));
    }

    TxnReply read(List<Op> ops, Call call) {
        return TxnReply.of(http.ask("/v1/txn?consistent", body(ops), call)).requirePermitted(ops);
    }

    /** A denial is among the failures. */
    TxnReply write(List<Op> ops, Call call) {
        return TxnReply.of(http.write("/v1/txn", body(ops), call));
    }

    /**
     * Consul silently leaves out of a listing what may not be read, so this asks outright. It saves the request if
     * there is no token and there were keys to be seen.
     */
    void requireListable(List<String> paths, boolean sawKeys, Call call) {
        if (hasToken || !sawKeys) {
            requireReadable(
                    paths.stream().map(path -> Layout.below(path) + ANY_CHILD).toList(), call);
        }
    }

    private void requireReadable(List<String> paths, Call call) {
        for (List<String> batch : inBatches(paths)) {
            try {
                read(batch.stream().map(path -> Op.checkVersion(path, 0)).toList(), call);
            } catch (PermissionDeniedException e) {
                throw new PermissionDeniedException(
                        String.valueOf(e.getMessage()).replace(ANY_CHILD + '"', "\""));
            }
        }
    }

    /** Parts that each fit a transaction, at one operation an item. */
    static <T> List<List<T>> inBatches(List<T> items) {
        List<List<T>> batches = new ArrayList<>();
        for (int from = 0; from < items.size(); from += MAX_OPS) {
            batches.add(items.subList(from, Math.min(items.size(), from + MAX_OPS)));
        }
        return batches;
    }

    private static String body(List<Op> ops) {
        String body = Op.toJson(ops);
        // A character takes at most three bytes, so a short body needs no counting.
        if (body.length() > MAX_BODY_BYTES / 3 && body.getBytes(UTF_8).length > MAX_BODY_BYTES) {
            throw new LimitExceededException("The transaction has " + body.getBytes(UTF_8).length
                    + " bytes as JSON and Base64; the limit on Consul is " + MAX_BODY_BYTES);
        }
        return body;
    }

    private static String target(String path) {
        return "/v1/kv/" + Layout.inUrl(path) + "?consistent";
    }

    private static String outlineTarget(String stem) {
        return target(stem) + "&keys&separator=/";
    }

    private static Outline outlineOf(Reply reply) {
        return new Outline(reply.index(), new HashSet<>(list(reply, JsonReader::nextString)));
    }

    private static <T> List<T> list(Reply reply, Json.Reader<T> element) {
        return reply.status() == Reply.NOT_FOUND ? List.of() : Json.parse(reply, json -> Json.array(json, element));
    }
}
