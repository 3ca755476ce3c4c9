package io.offkv.it.faults.check;

import io.offkv.it.faults.history.Op;
import io.offkv.it.faults.history.Op.Kind;
import io.offkv.it.faults.history.Op.Result;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Looks for an order of one key's calls. It sweeps through time, keeps each {@link World} that is still possible, and
 * places a call only when it or another ends. Its cost is linear in the calls, as long as few overlap.
 */
final class OrderSearch {

    private record Moment(long time, boolean ends, int index) {}

    /** The calls that have begun and not ended, by their bit in {@link World#placed()}. */
    private final Map<Long, Op> open = new HashMap<>();

    private final Map<Integer, Long> bits = new HashMap<>();
    private final UnknownWrites unknown = new UnknownWrites();
    private List<World> worlds = List.of(World.EMPTY);
    private long bitsInUse;

    private OrderSearch() {}

    /** The value of no unknown write among the calls may have been read. */
    static Optional<Op> firstImpossible(List<Op> ops) {
        List<Moment> moments = new ArrayList<>();
        for (int i = 0; i < ops.size(); i++) {
            moments.add(new Moment(ops.get(i).start(), false, i));
            if (ops.get(i).result() != Result.UNKNOWN) {
                moments.add(new Moment(ops.get(i).end(), true, i));
            }
        }
        moments.sort(Comparator.comparingLong(Moment::time).thenComparing(Moment::ends));
        OrderSearch search = new OrderSearch();
        for (Moment moment : moments) {
            Op op = ops.get(moment.index());
            if (!moment.ends()) {
                search.begin(moment.index(), op);
            } else if (!search.end(moment.index())) {
                return Optional.of(op);
            }
        }
        return Optional.empty();
    }

    private void begin(int index, Op op) {
        if (op.result() == Result.UNKNOWN) {
            unknown.add(op);
            return;
        }
        long bit = Long.lowestOneBit(~bitsInUse);
        if (bit == 0) {
            throw new IllegalArgumentException("More than 64 calls overlap on " + op.key());
        }
        bitsInUse |= bit;
        bits.put(index, bit);
        open.put(bit, op);
    }

    private boolean end(int index) {
        long bit = bits.remove(index);
        Set<World> seen = new HashSet<>(worlds);
        Deque<World> todo = new ArrayDeque<>(worlds);
        List<World> survivors = new ArrayList<>();
        while (!todo.isEmpty()) {
            World world = todo.remove();
            if (world.has(bit)) {
                keepUnlessOutdone(world.forgetting(bit), survivors);
            } else {
                successors(world).stream().filter(seen::add).forEach(todo::add);
            }
        }
        open.remove(bit);
        bitsInUse &= ~bit;
        worlds = survivors;
        return !survivors.isEmpty();
    }

    private List<World> successors(World world) {
        List<World> next = new ArrayList<>();
        for (Map.Entry<Long, Op> entry : open.entrySet()) {
            long bit = entry.getKey();
            Op op = entry.getValue();
            if (world.has(bit) || mustFollowAnother(op, world)) {
                continue;
            }
            if (!world.allows(op)) {
                unknown.outcomes(world).stream()
                        .filter(changed -> changed.allows(op))
                        .forEach(changed -> next.add(changed.after(op, bit)));
            } else if (op.kind() == Kind.READ || !op.isOk()) {
                // It changes nothing, so placing it now rules nothing out.
                return List.of(world.after(op, bit));
            } else {
                next.add(world.after(op, bit));
            }
        }
        return next;
    }

    private boolean mustFollowAnother(Op op, World world) {
        return World.makesVersion(op)
                && open.entrySet().stream()
                        .anyMatch(other -> !world.has(other.getKey())
                                && World.makesVersion(other.getValue())
                                && other.getValue().version() < op.version());
    }

    private static void keepUnlessOutdone(World world, List<World> kept) {
        if (kept.stream().noneMatch(other -> other.outdoes(world))) {
            kept.removeIf(world::outdoes);
            kept.add(world);
        }
    }
}
