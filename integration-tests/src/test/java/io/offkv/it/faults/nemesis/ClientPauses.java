package io.offkv.it.faults.nemesis;

import io.offkv.it.kit.Child;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;

/** Stops a client's process until the store has let its lease lapse, which on Consul takes twice the TTL. */
public record ClientPauses(Supplier<Child> victim, Duration leaseTtl) implements Lane {

    @Override
    public List<Fault> faults() {
        return List.of(Fault.PAUSE_CLIENT);
    }

    @Override
    public void inflict(Fault fault, Random random) throws InterruptedException {
        Child process = victim.get();
        process.pause();
        Thread.sleep(2 * leaseTtl.toMillis() + random.nextInt(1000, 3000));
        process.resume();
    }
}
