package io.offkv.it.faults.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.it.faults.history.Journal;
import io.offkv.it.faults.history.Op;
import io.offkv.it.faults.history.Op.Kind;
import io.offkv.it.faults.history.Op.Result;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LinearizabilityTest {

    /** Each call is {@code KIND start end RESULT expected value version}. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a read during a write sees either value | true  | SET 0 1 OK 0 7 1; SET 2 9 OK 0 8 2; READ 3 4 OK 0 7 1; READ 5 6 OK 0 8 2
            an unknown write may happen much later  | true  | SET 0 1 UNKNOWN 0 7 0; SET 2 3 OK 0 8 1; READ 4 5 OK 0 8 1; READ 6 7 OK 0 7 2
            an unknown write may never happen       | true  | SET 0 1 UNKNOWN 0 7 0; READ 2 3 ABSENT 0 0 0
            an unknown write may show only as a loss| true  | SET 0 1 OK 0 7 1; CAS 2 3 UNKNOWN 1 8 0; CAS 4 5 REFUSED 1 9 0
            a stale read                            | false | SET 0 1 OK 0 7 1; SET 2 3 OK 0 8 2; READ 4 5 OK 0 7 1
            the new value and then the old          | false | SET 0 1 OK 0 7 1; SET 2 9 OK 0 8 2; READ 3 4 OK 0 8 2; READ 5 6 OK 0 7 1
            a lost write                            | false | SET 0 1 OK 0 7 1; READ 2 3 ABSENT 0 0 0
            a failed write that shows               | false | SET 0 1 NOT_DONE 0 7 0; READ 2 3 OK 0 7 1
            a read from the future                  | false | READ 0 1 OK 0 7 1; SET 2 3 UNKNOWN 0 7 0
            an unknown write applied twice          | false | SET 0 1 UNKNOWN 0 7 0; READ 2 3 OK 0 7 1; READ 4 5 OK 0 7 2
            an unknown erase applied twice          | false | ERASE 0 1 UNKNOWN 0 0 0; SET 2 3 OK 0 7 1; CAS 4 5 OK 0 8 2; READ 6 7 ABSENT 0 0 0
            two winners of one swap                 | false | SET 0 1 OK 0 7 1; CAS 2 5 OK 1 8 2; CAS 2 5 OK 1 9 3
            a swap that lost to nobody              | false | SET 0 1 OK 0 7 1; CAS 2 3 REFUSED 1 8 0
            a version that starts again             | false | SET 0 1 OK 0 7 5; ERASE 2 3 OK 0 0 0; SET 4 5 OK 0 8 1
            """)
    void judges(String name, boolean linearizable, String calls) {
        Op[] ops = Stream.of(calls.split("; "))
                .map(call -> call.split(" "))
                .map(f -> new Op(
                        "c",
                        Kind.valueOf(f[0]),
                        "/k",
                        Long.parseLong(f[4]),
                        Long.parseLong(f[5]),
                        Long.parseLong(f[6]),
                        Result.valueOf(f[3]),
                        Long.parseLong(f[1]),
                        Long.parseLong(f[2]),
                        0))
                .toArray(Op[]::new);

        assertThat(Linearizability.violations(Journal.of(ops))).hasSize(linearizable ? 0 : 1);
    }

    @Test
    void agreesWithTryingEveryOrder() {
        int rejected = 0;
        for (int seed = 0; seed < 10_000; seed++) {
            Random random = new Random(seed);
            List<Op> ops = SimulatedRegister.history(random, 7, 3, 0.3);
            Op victim = ops.remove(random.nextInt(ops.size()));
            long shift = random.nextInt(-100, 100);
            ops.add(new Op(
                    victim.client(),
                    victim.kind(),
                    victim.key(),
                    victim.expected(),
                    victim.value(),
                    victim.version(),
                    victim.result(),
                    victim.start() + shift,
                    victim.end() + shift,
                    0));
            boolean possible = SimulatedRegister.canExplain(ops);
            rejected += possible ? 0 : 1;

            assertThat(Linearizability.violations(Journal.of(ops.toArray(Op[]::new))))
                    .as("%s", ops)
                    .hasSize(possible ? 0 : 1);
        }
        assertThat(rejected).isBetween(1000, 9000);
    }

    @Test
    void findsOneStaleReadAtTheEndOfALongHistory() {
        List<Op> ops = SimulatedRegister.history(new Random(1), 100_000, 4, 0.005);
        Op old = ops.stream()
                .filter(op -> op.kind() == Kind.SET && op.isOk())
                .findFirst()
                .orElseThrow();
        long later = ops.get(ops.size() - 1).end() + 1000;
        Op stale = new Op("c", Kind.READ, old.key(), 0, old.value(), old.version(), Result.OK, later, later, 0);
        Journal journal = Journal.of(stale);
        journal.addAll(ops);

        assertThat(Linearizability.violations(journal))
                .singleElement()
                .asString()
                .contains("explains " + stale);
    }
}
