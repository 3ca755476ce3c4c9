package io.offkv.store.etcd;

import io.etcd.jetcd.api.MaintenanceGrpc;
import io.etcd.jetcd.api.StatusRequest;
import io.etcd.jetcd.api.StatusResponse;
import io.offkv.kv.spi.Call;
import java.lang.module.ModuleDescriptor.Version;
import java.util.concurrent.CompletableFuture;

/** What a member says of itself. */
record MemberStatus(String version, long term) {

    /** The status is taken after a linearizable read, so its term is not behind the cluster's. */
    static CompletableFuture<MemberStatus> now(Link link, Call call) {
        Rpc<?, StatusResponse> ask =
                Rpc.repeatable(MaintenanceGrpc.getStatusMethod(), StatusRequest.getDefaultInstance());
        return link.connection(call)
                .thenCompose(connection -> connection.ping(call).thenCompose(current -> connection.call(ask, call)))
                .thenApply(status -> new MemberStatus(status.getVersion(), status.getRaftTerm()));
    }

    static CompletableFuture<Long> termNow(Link link, Call call) {
        return now(link, call).thenApply(MemberStatus::term);
    }

    /** Whether it lacks the fix of https://github.com/etcd-io/etcd/issues/15247. */
    boolean revokesWhenDeposed() {
        return isFrom("3.4", "3.4.31") || isFrom("3.5", "3.5.13");
    }

    private boolean isFrom(String series, String below) {
        return version.startsWith(series + ".") && Version.parse(version).compareTo(Version.parse(below)) < 0;
    }
}
