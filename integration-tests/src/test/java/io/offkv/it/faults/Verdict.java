package io.offkv.it.faults;

import io.offkv.it.faults.history.Event;
import io.offkv.it.faults.history.Journal;
import io.offkv.it.faults.history.Op;
import io.offkv.it.faults.nemesis.Fault;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** What a round did and found. The violations are by check. */
record Verdict(Journal journal, Map<Fault, Integer> faults, Map<String, List<String>> violations) {

    private static final int SHOWN_PER_CHECK = 5;

    List<String> summary() {
        List<Op> ops = journal.all(Op.class);
        return List.of(
                "checked operations: " + ops.size() + " " + count(ops, Op::result),
                "by kind: " + count(ops, Op::kind),
                "other events: "
                        + count(
                                journal.all(Event.class).stream()
                                        .filter(event -> !(event instanceof Op))
                                        .toList(),
                                event -> event.getClass().getSimpleName()),
                "faults: "
                        + faults.values().stream().mapToInt(Integer::intValue).sum() + " " + faults,
                "violations: "
                        + violations.values().stream().mapToInt(List::size).sum());
    }

    List<String> firstViolations() {
        List<String> first = new ArrayList<>();
        violations.forEach((check, found) -> found.stream()
                .limit(SHOWN_PER_CHECK)
                .forEach(violation -> first.add("\n" + check + " (" + found.size() + "): " + violation)));
        return first;
    }

    private static <T, K> Map<K, Long> count(List<T> items, Function<T, K> by) {
        return items.stream().collect(Collectors.groupingBy(by, TreeMap::new, Collectors.counting()));
    }
}
