package io.offkv.it.postgres;

import io.offkv.kv.spi.Futures;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;

/** Gives each test a database of its own on the shared server. */
abstract class DatabaseFixture {

    final Database db = new Database();

    @AfterEach
    void closeDatabase() throws Exception {
        db.close();
    }

    static <T> List<T> atOnce(int threads, IntFunction<T> job) {
        return Futures.all(IntStream.range(0, threads)
                        .mapToObj(number -> CompletableFuture.supplyAsync(
                                () -> job.apply(number), task -> new Thread(task).start()))
                        .toList())
                .join();
    }
}
