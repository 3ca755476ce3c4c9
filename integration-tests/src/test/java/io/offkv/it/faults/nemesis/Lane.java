package io.offkv.it.faults.nemesis;

import java.util.List;
import java.util.Random;

/** Faults that come one after another. Each is healed before {@link #inflict} returns. */
public interface Lane {

    List<Fault> faults();

    void inflict(Fault fault, Random random) throws InterruptedException;

    /** Half the faults are blips, and half outlast a call's deadline, a short lease and a store's election. */
    static void letItLast(Random random) throws InterruptedException {
        Thread.sleep(random.nextBoolean() ? random.nextInt(200, 1500) : random.nextInt(4500, 8000));
    }
}
