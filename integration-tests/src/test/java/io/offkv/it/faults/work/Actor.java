package io.offkv.it.faults.work;

import io.offkv.it.faults.history.Event.Surprise;
import io.offkv.it.faults.history.Journal;
import io.offkv.it.faults.history.Op;
import io.offkv.it.faults.history.Op.Kind;
import io.offkv.it.faults.history.Op.Result;
import io.offkv.kv.EntryExistsException;
import io.offkv.kv.KvClient;
import io.offkv.kv.LeaseLostException;
import io.offkv.kv.NoEntryException;
import io.offkv.kv.OutcomeUnknownException;
import io.offkv.kv.StoreUnavailableException;
import io.offkv.kv.TxnFailedException;
import io.offkv.kv.spi.Futures;
import java.time.Duration;
import java.util.function.Supplier;
import org.assertj.core.util.Throwables;

/** One client, whose calls are recorded. */
public record Actor(String name, KvClient kv, Duration timeout, Journal journal) {

    record Answer(Result result, long value, long version) {

        static final Answer OK = new Answer(Result.OK, 0, 0);
        static final Answer REFUSED = new Answer(Result.REFUSED, 0, 0);

        static Answer written(long version) {
            return new Answer(Result.OK, 0, version);
        }
    }

    /** For a call of which only the time and the kind of ending are checked. */
    Op call(String key, Runnable call) {
        return call(Kind.OTHER, key, () -> {
            call.run();
            return Answer.OK;
        });
    }

    Op call(Kind kind, String key, Supplier<Answer> call) {
        return call(kind, key, 0, 0, call);
    }

    Op call(Kind kind, String key, long expected, long value, Supplier<Answer> call) {
        long start = System.nanoTime();
        Answer answer = answerOf(call);
        long end = System.nanoTime();
        Op op = new Op(
                name,
                kind,
                key,
                expected,
                kind == Kind.READ ? answer.value() : value,
                answer.version(),
                answer.result(),
                start,
                end,
                start + timeout.toNanos());
        journal.add(op);
        return op;
    }

    Actor withTimeout(Duration other) {
        return new Actor(name, kv, other, journal);
    }

    void surprise(Throwable error) {
        journal.add(new Surprise(name, Throwables.getStackTrace(error)));
    }

    private Answer answerOf(Supplier<Answer> call) {
        try {
            return call.get();
        } catch (RuntimeException e) {
            return new Answer(resultOf(Futures.unwrap(e)), 0, 0);
        }
    }

    private Result resultOf(Throwable error) {
        if (error instanceof NoEntryException) {
            return Result.ABSENT;
        }
        if (error instanceof EntryExistsException || error instanceof TxnFailedException) {
            return Result.REFUSED;
        }
        if (error instanceof StoreUnavailableException || error instanceof LeaseLostException) {
            return Result.NOT_DONE;
        }
        if (!(error instanceof OutcomeUnknownException)) {
            surprise(error);
        }
        return Result.UNKNOWN;
    }
}
