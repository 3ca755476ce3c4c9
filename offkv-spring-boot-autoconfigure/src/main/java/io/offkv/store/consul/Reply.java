package io.offkv.store.consul;

import java.util.List;

/** An HTTP answer, with Consul's index or 0. */
record Reply(int status, String body, long index) {

    static final int OK = 200;
    static final int FORBIDDEN = 403;
    static final int NOT_FOUND = 404;
    static final int CONFLICT = 409;
    static final int TOO_MANY_REQUESTS = 429;
    static final int SERVER_ERROR = 500;

    boolean saysAny(List<String> phrases) {
        return phrases.stream().anyMatch(body::contains);
    }

    /** Leaves the body out, as it may hold values. */
    @Override
    public String toString() {
        return "HTTP " + status;
    }
}
