package io.offkv.it.faults.nemesis;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs lanes of faults side by side. The seed fixes each lane's order, victims and pauses. */
public final class Nemesis {

    private static final Logger log = LoggerFactory.getLogger(Nemesis.class);

    private final Map<Fault, Integer> inflicted = new ConcurrentSkipListMap<>();
    private final long end;

    private Nemesis(Duration duration) {
        end = System.nanoTime() + duration.toNanos();
    }

    /** Goes on until the time is up and every kind of fault has come. Returns with all healed, and counts them. */
    public static Map<Fault, Integer> run(List<Lane> lanes, Set<Fault> kinds, long seed, Duration duration)
            throws InterruptedException, ExecutionException {
        Nemesis nemesis = new Nemesis(duration);
        Random seeds = new Random(seed);
        ExecutorService threads = Executors.newCachedThreadPool();
        CompletionService<Void> running = new ExecutorCompletionService<>(threads);
        try {
            for (Lane lane : lanes) {
                Random random = new Random(seeds.nextLong());
                var unused = running.submit(() -> nemesis.drive(lane, kinds, random));
            }
            // In the order in which they end, so that a lane that fails stops a long round at once.
            for (int i = 0; i < lanes.size(); i++) {
                running.take().get();
            }
        } finally {
            threads.shutdownNow();
        }
        return nemesis.inflicted;
    }

    private Void drive(Lane lane, Set<Fault> kinds, Random random) throws InterruptedException {
        List<Fault> deck = new ArrayList<>(lane.faults());
        deck.retainAll(kinds);
        for (int dealt = 0; dealt < deck.size() || (dealt > 0 && System.nanoTime() - end < 0); dealt++) {
            if (dealt % deck.size() == 0) {
                Collections.shuffle(deck, random);
            }
            Thread.sleep(random.nextInt(2000, 6000));
            Fault fault = deck.get(dealt % deck.size());
            log.info("{} begins at {}", fault, System.nanoTime());
            lane.inflict(fault, random);
            log.info("{} is healed at {}", fault, System.nanoTime());
            inflicted.merge(fault, 1, Integer::sum);
        }
        return null;
    }
}
