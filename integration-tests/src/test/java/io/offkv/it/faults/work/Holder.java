package io.offkv.it.faults.work;

import io.offkv.coordination.FencedLock;
import io.offkv.coordination.Grant;
import io.offkv.coordination.LockLostException;
import io.offkv.it.faults.history.Event;
import io.offkv.it.faults.history.Op;
import io.offkv.it.faults.history.Op.Kind;
import io.offkv.it.faults.work.Actor.Answer;
import io.offkv.kv.Txn;
import io.offkv.leader.LeaderElection;
import java.time.Duration;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.TimeUnit;

/** Takes turns at a lock or as leader, and records for how long each grant claimed to be held. */
public final class Holder {

    private static final int POLL_MILLIS = 10;

    private final Actor actor;
    private final Random random;
    private final Duration longestTurn;

    public Holder(Actor actor, Random random, Duration longestTurn) {
        this.actor = actor;
        this.random = random;
        this.longestTurn = longestTurn;
    }

    public Workload locking(FencedLock lock, Duration wait) {
        return () -> {
            if (!actor.withTimeout(wait)
                    .call(Kind.LOCK, lock.name(), () -> tryLock(lock, wait))
                    .isOk()) {
                return false;
            }
            hold(lock.name(), lock.grant());
            try {
                lock.unlock();
                return true;
            } catch (LockLostException lost) {
                return false;
            }
        };
    }

    public Workload leading(LeaderElection election) {
        return () -> {
            Optional<Grant> term = election.term();
            if (term.isPresent()) {
                hold("leader", term.get());
                election.resign();
            }
            return term.isPresent();
        };
    }

    /** A holder that is out of touch clings to its grant, and a loser still sends the write that it had prepared. */
    void hold(String resource, Grant grant) throws InterruptedException {
        long until = System.nanoTime();
        Txn guarded;
        try {
            guarded = grant.guard(Txn.begin().put("/fenced-" + resource, Long.toString(grant.token())));
        } catch (LockLostException lost) {
            return;
        }
        long from = System.nanoTime();
        long end = from + random.nextLong(longestTurn.toNanos());
        while (until < end || !actor.kv().status().connected()) {
            Thread.sleep(POLL_MILLIS);
            long asked = System.nanoTime();
            if (!grant.isHeld()) {
                break;
            }
            until = asked;
        }
        actor.journal().add(new Event.Hold(resource, actor.name(), grant.token(), from, until));
        Op write = actor.call(
                Kind.OTHER,
                resource,
                () -> Answer.written(actor.kv().commit(guarded).get(0)));
        if (write.isOk()) {
            actor.journal().add(new Event.FencedWrite(resource, grant.token(), write.version()));
        }
    }

    private static Answer tryLock(FencedLock lock, Duration wait) {
        try {
            return lock.tryLock(wait.toNanos(), TimeUnit.NANOSECONDS) ? Answer.OK : Answer.REFUSED;
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
