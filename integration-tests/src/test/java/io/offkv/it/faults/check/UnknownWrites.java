package io.offkv.it.faults.check;

import io.offkv.it.faults.history.Op;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The writes begun so far whose outcome is unknown and whose value nobody read. Each may take effect once, at any later
 * time, or never. Those of a kind are interchangeable, so they are counted and not searched. One that names a version
 * needs no count, as a version never comes back.
 */
final class UnknownWrites {

    private final Set<Long> casVersions = new HashSet<>();
    private final Set<Long> eraseVersions = new HashSet<>();
    private int sets;
    private int creates;
    private int erases;

    void add(Op op) {
        switch (op.kind()) {
            case SET -> sets++;
            case CAS -> {
                if (op.expected() == 0) {
                    creates++;
                } else {
                    casVersions.add(op.expected());
                }
            }
            case ERASE -> {
                if (op.expected() == 0) {
                    erases++;
                } else {
                    eraseVersions.add(op.expected());
                }
            }
            default -> {}
        }
    }

    /** What they can make of a world. More than two in a row, an erase and then a create, reach nothing new. */
    List<World> outcomes(World world) {
        List<World> outcomes = afterOne(world);
        List.copyOf(outcomes).forEach(first -> outcomes.addAll(afterOne(first)));
        return outcomes;
    }

    private List<World> afterOne(World world) {
        List<World> next = new ArrayList<>();
        boolean missing = world.version() == World.MISSING;
        if (world.spent().sets() < sets) {
            next.add(world.afterUnknown(World.UNSEEN, 1, 0, 0));
        }
        if (missing && world.spent().creates() < creates) {
            next.add(world.afterUnknown(World.UNSEEN, 0, 1, 0));
        }
        if (!missing && world.spent().erases() < erases) {
            next.add(world.afterUnknown(World.MISSING, 0, 0, 1));
        }
        if (casVersions.contains(world.version())) {
            next.add(world.afterUnknown(World.UNSEEN, 0, 0, 0));
        }
        if (eraseVersions.contains(world.version())) {
            next.add(world.afterUnknown(World.MISSING, 0, 0, 0));
        }
        return next;
    }
}
