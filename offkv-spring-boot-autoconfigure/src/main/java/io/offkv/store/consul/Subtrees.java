package io.offkv.store.consul;

import io.offkv.kv.spi.Call;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Reads several subtrees as of one instant, again and again. One transaction reads them. It leaves out large ranges
 * that seem unchanged, and strangers; outlines taken before and after it prove that nothing was missed that way. For
 * one thread at a time.
 */
final class Subtrees {

    /** A top takes up to two operations. */
    private static final int MAX_SEPARATE_TOPS = KvApi.MAX_OPS / 2;

    final List<Range> ranges = new ArrayList<>();

    private final KvApi api;
    private final boolean separate;
    private boolean readBefore;
    private long revision;

    Subtrees(KvApi api, List<String> tops) {
        this.api = api;
        this.separate = tops.size() <= MAX_SEPARATE_TOPS;
        String ancestor = separate ? "" : commonAncestor(tops);
        Map<String, List<String>> topsByStem = new TreeMap<>();
        for (String top : tops) {
            topsByStem
                    .computeIfAbsent(Layout.partThatFitsUrl(separate ? top : ancestor), stem -> new ArrayList<>())
                    .add(top);
        }
        // A stem sorts just before those that begin with it.
        topsByStem.forEach((stem, itsTops) -> {
            if (ranges.isEmpty() || !stem.startsWith(ranges.get(ranges.size() - 1).stem)) {
                ranges.add(new Range(stem));
            }
            ranges.get(ranges.size() - 1).tops.addAll(itsTops);
        });
    }

    private static String commonAncestor(List<String> paths) {
        String ancestor = paths.get(0);
        for (String path : paths) {
            while (!Layout.isWithin(path, ancestor)) {
                ancestor = Layout.parent(ancestor);
            }
        }
        return ancestor;
    }

    /** No row read so far is newer. */
    long revision() {
        return revision;
    }

    boolean areOutdated() {
        return ranges.stream().anyMatch(Range::isOutdated);
    }

    void look(Range range, Call call) {
        range.observe(api.outline(range.stem, call));
    }

    /** Every range must have been looked at once. */
    Delta read(Call call) {
        Delta delta = new Delta(new ArrayList<>(), new ArrayList<>());
        if (!readSparingly(delta, call)) {
            TxnReply all =
                    api.read(ranges.stream().map(range -> Op.getAll(range.stem)).toList(), call);
            update(ranges, all, delta);
        }
        // Keys also seem to go when the right to read them does.
        if (!readBefore || !delta.erased().isEmpty()) {
            api.requireListable(
                    ranges.stream().flatMap(range -> range.tops.stream()).toList(),
                    ranges.stream().allMatch(range -> range.tops.stream().allMatch(range::sawKeysBelow)),
                    call);
        }
        readBefore = true;
        return delta;
    }

    private boolean readSparingly(Delta delta, Call call) {
        List<Op> ops = new ArrayList<>();
        List<Range> included = new ArrayList<>();
        List<Range> unproven = new ArrayList<>();
        for (Range range : ranges) {
            boolean include = range.isOutdated() || !range.isLarge();
            if (include) {
                included.add(range);
            }
            if (!include || !addReads(range, ops)) {
                unproven.add(range);
            }
        }
        TxnReply reply = api.read(ops, call);
        boolean whole = reply.isApplied() && unproven.stream().allMatch(range -> isUnchanged(range, call));
        if (whole) {
            update(included, reply, delta);
        }
        return whole;
    }

    /** False if the reads rely on a top staying absent. Consul's check of that would need the right to write. */
    private boolean addReads(Range range, List<Op> ops) {
        if (!separate || !range.canAvoidStrangers()) {
            ops.add(Op.getAll(range.stem));
            return true;
        }
        for (String top : range.tops) {
            if (range.outline().names().contains(top)) {
                ops.add(Op.get(top));
            }
            ops.add(Op.getAll(Layout.below(top)));
        }
        return range.outline().names().containsAll(range.tops);
    }

    private boolean isUnchanged(Range range, Call call) {
        Outline before = range.outline();
        look(range, call);
        return range.outline().equals(before);
    }

    private void update(List<Range> read, TxnReply reply, Delta delta) {
        revision = Math.max(revision, reply.newestVersion());
        for (Range range : read) {
            revision = Math.max(revision, range.outline().index());
            range.update(reply.rows(), delta);
        }
    }
}
