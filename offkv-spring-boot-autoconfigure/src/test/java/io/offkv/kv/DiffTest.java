package io.offkv.kv;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Objects;
import java.util.TreeSet;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class DiffTest {

    @Provide
    Arbitrary<Snapshot> snapshots() {
        return Arbitraries.maps(
                        Arbitraries.of("/a", "/a/b", "/a0", "/b", "/c", "not/a/key"),
                        Arbitraries.integers().between(0, 3))
                .ofMaxSize(6)
                .map(states -> Snapshot.of(
                        9,
                        states.entrySet().stream()
                                .map(state -> new Entry(
                                        state.getKey(),
                                        new byte[state.getValue() % 2],
                                        1 + state.getValue() / 2,
                                        1,
                                        false))
                                .toList()));
    }

    @Property(seed = "1")
    void theChangesLeadFromOneSnapshotToTheOther(
            @ForAll("snapshots") Snapshot before, @ForAll("snapshots") Snapshot after) {
        List<Change> changes = Diff.between(before, after);

        List<Entry> written =
                changes.stream().map(Change::after).filter(Objects::nonNull).toList();
        List<String> erased = changes.stream()
                .filter(change -> change.after() == null)
                .map(Change::key)
                .toList();
        assertThat(before.with(10, written, erased).entries()).isEqualTo(after.entries());
        assertThat(changes)
                .isEqualTo(Diff.among(new TreeSet<>(List.of("/a", "/a/b", "/a0", "/b", "/c")), before, after));
        assertThat(after.entries()).doesNotContainKey("not/a/key");
    }
}
