package io.offkv.kv.spi;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** A lease as the store sees it. The client schedules the renewals and keeps the local deadline. */
public interface StoreLease {

    /** How long the keys are certain to live, counted from when a successful grant or renewal was sent. */
    Duration ttl();

    /** False if the lease is gone. Must not queue behind other calls, nor behind an earlier renewal that hangs. */
    CompletableFuture<Boolean> renew(Call call);

    /** Ends the lease and erases its keys. Succeeds if it is gone already. */
    CompletableFuture<?> revoke(Call call);
}
