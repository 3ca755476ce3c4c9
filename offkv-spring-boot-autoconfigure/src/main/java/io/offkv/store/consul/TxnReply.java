package io.offkv.store.consul;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.stream.JsonReader;
import io.offkv.kv.PermissionDeniedException;
import java.util.List;

/** Consul's answer to a transaction: the keys that it touched, or else every operation that failed. */
record TxnReply(List<Row> rows, List<Failure> failures) {

    /** Only its words tell why. They quote the key, so only their beginning and end are looked at. */
    record Failure(int op, String what) {

        boolean isDenial() {
            return what.startsWith("Permission denied");
        }

        boolean isMissingKey() {
            return what.endsWith("doesn't exist");
        }

        boolean isLostSession() {
            return what.startsWith("invalid session");
        }
    }

    static TxnReply of(Reply reply) {
        return reply.status() == Reply.CONFLICT
                ? new TxnReply(List.of(), list(reply, "Errors", TxnReply::failure))
                : new TxnReply(list(reply, "Results", json -> Json.member(json, "KV", Row::read)), List.of());
    }

    private static <T> List<T> list(Reply reply, String name, Json.Reader<T> element) {
        return Json.parse(reply, json -> Json.member(json, name, array -> Json.array(array, element)));
    }

    private static Failure failure(JsonReader json) {
        JsonObject error = JsonParser.parseReader(json).getAsJsonObject();
        return new Failure(error.get("OpIndex").getAsInt(), error.get("What").getAsString());
    }

    boolean isApplied() {
        return failures.isEmpty();
    }

    /** That of the transaction, if it wrote a key. */
    long newestVersion() {
        long newest = 0;
        for (Row row : rows) {
            newest = Math.max(newest, row.version());
        }
        return newest;
    }

    TxnReply requirePermitted(List<Op> ops) {
        for (Failure failure : failures) {
            if (failure.isDenial()) {
                throw new PermissionDeniedException("Consul's ACLs deny this client the key \""
                        + ops.get(failure.op).path() + "\". Give it a token with a key_prefix rule for that key");
            }
        }
        return this;
    }
}
