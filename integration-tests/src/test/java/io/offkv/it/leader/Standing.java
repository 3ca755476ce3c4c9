package io.offkv.it.leader;

import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.coordination.Candidate;
import io.offkv.coordination.Election;
import io.offkv.coordination.Grant;
import io.offkv.it.kit.Eventually;
import io.offkv.kv.KvClient;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;

/** A candidate that campaigns, and keeps what it hears. */
final class Standing implements Election.Listener, AutoCloseable {

    static final String QUEUE = "/leaders/shop/default/queue";

    final List<String> heard = new CopyOnWriteArrayList<>();
    final Election election;
    private final Candidate candidate;

    Standing(KvClient client) {
        candidate = Candidate.open(client, "shop", "same name");
        election = candidate.election("default", this);
        election.campaign();
    }

    Grant awaitTerm() {
        AtomicReference<Grant> term = new AtomicReference<>();
        Eventually.holds(() -> {
            election.term().ifPresent(term::set);
            assertThat(term.get()).isNotNull();
            assertThat(heard).endsWith("granted " + term.get().token());
        });
        return term.get();
    }

    @Override
    public void onGranted(Grant term) {
        heard.add("granted " + term.token());
    }

    @Override
    public void onRevoked(Grant term) {
        heard.add("revoked " + term.token());
    }

    @Override
    public void close() {
        candidate.close();
    }
}
