package io.offkv.store.consul;

import com.google.gson.JsonPrimitive;
import java.util.Base64;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.ThreadLocalRandom;

/** One operation of a Consul transaction, which sees those before it. */
final class Op {

    /** The largest that survives tools which read JSON numbers as doubles. */
    private static final long NONCE_BOUND = 1L << 53;

    private final String verb;
    private final String path;
    private final String moreMembers;

    private Op(String verb, String path, String moreMembers) {
        this.verb = verb;
        this.path = path;
        this.moreMembers = moreMembers;
    }

    /** Fails if the key is missing. */
    static Op get(String path) {
        return new Op("get", path, "");
    }

    /** Every key that begins with this text. */
    static Op getAll(String stem) {
        return new Op("get-tree", stem, "");
    }

    static Op checkAbsent(String path) {
        return new Op("check-not-exists", path, "");
    }

    /** Fails if the key is missing, too. */
    static Op checkUnleased(String path) {
        return new Op("check-session", path, "");
    }

    static Op checkVersion(String path, long version) {
        return new Op("check-index", path, ",\"Index\":" + version);
    }

    static Op set(String path, byte[] value) {
        return new Op("set", path, content(value));
    }

    /** Fails if the key is there. */
    static Op create(String path, byte[] value) {
        return new Op("cas", path, content(value));
    }

    static Op setLeased(String path, byte[] value, String session) {
        return new Op("lock", path, ",\"Session\":" + new JsonPrimitive(session) + content(value));
    }

    static Op delete(String path) {
        return new Op("delete", path, "");
    }

    static Op deleteAll(String stem) {
        return new Op("delete-tree", stem, "");
    }

    /** Consul ignores a write that changes nothing, so each one changes the flags. */
    private static String content(byte[] value) {
        return ",\"Flags\":" + ThreadLocalRandom.current().nextLong(1, NONCE_BOUND) + ",\"Value\":\""
                + Base64.getEncoder().encodeToString(value) + '"';
    }

    String path() {
        return path;
    }

    static String toJson(List<Op> ops) {
        StringJoiner json = new StringJoiner(",", "[", "]");
        for (Op op : ops) {
            json.add("{\"KV\":{\"Verb\":\"" + op.verb + "\",\"Key\":" + new JsonPrimitive(op.path) + op.moreMembers
                    + "}}");
        }
        return json.toString();
    }
}
