package io.offkv.discovery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;

import io.offkv.kv.Entry;
import io.offkv.kv.KvClient;
import io.offkv.kv.OutcomeUnknownException;
import io.offkv.kv.PermissionDeniedException;
import io.offkv.kv.Txn;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.cloud.client.serviceregistry.Registration;

class OffkvServiceRegistryTest {

    private static final String KEY = "/services/shop/a";

    private final String url = "mem://" + UUID.randomUUID();
    private final KvClient store = KvClient.open(url);
    private final KvClient client = mock(KvClient.class, delegatesTo(store));
    private final OffkvServiceRegistry registry = new OffkvServiceRegistry(client);
    private final Registration shop = Records.registration("a", 8081);

    @AfterEach
    void close() {
        registry.close();
        store.close();
    }

    @Test
    void undoesWhatIsDoneByHand() {
        registry.register(shop);
        String record = store.get(KEY).text();
        List<Runnable> mishaps = List.of(
                () -> store.erase(KEY),
                () -> store.erase("/services"),
                () -> store.set(KEY, "{}"),
                () -> store.erase(KEY));
        for (Runnable mishap : mishaps) {
            mishap.run();
            await().until(() -> store.find(KEY)
                    .filter(entry -> entry.isLeased() && entry.text().equals(record))
                    .isPresent());
        }
        awaitRegistered();
    }

    @Test
    void noticesAnErasureThatFollowsTheCreationAtOnce() {
        store.put("/services/shop", "");
        doAnswer(call -> {
                    List<Long> versions = store.commit(call.getArgument(0));
                    store.erase(KEY);
                    return versions;
                })
                .doAnswer(delegatesTo(store))
                .when(client)
                .commit(any());
        registry.register(shop);
        await().until(() -> store.exists(KEY));
    }

    @Test
    void saysWhyTheKeyIsMissingAndKeepsTrying() {
        AtomicBoolean refusing = new AtomicBoolean();
        doAnswer(call -> {
                    if (refusing.get()) {
                        throw new PermissionDeniedException("no right to write");
                    }
                    return store.commit(call.getArgument(0));
                })
                .when(client)
                .commit(any());
        registry.register(shop);
        refusing.set(true);
        store.erase(KEY);
        await().until(() -> registry.stateOf(shop).reason().equals("the key was erased: no right to write"));
        assertThatThrownBy(() -> registry.setStatus(shop, "DOWN")).isInstanceOf(PermissionDeniedException.class);
        refusing.set(false);
        awaitRegistered();
        assertThat(store.get(KEY).text()).contains("\"instance_status\":\"DOWN\"");
    }

    @Test
    void erasesACreationThatLandsAfterDeregistering() {
        store.put("/services/shop", "");
        AtomicReference<Txn> delayed = new AtomicReference<>();
        doAnswer(call -> {
                    if (delayed.compareAndSet(null, call.getArgument(0))) {
                        throw new OutcomeUnknownException("no reply");
                    }
                    return store.commit(call.getArgument(0));
                })
                .when(client)
                .commit(any());
        assertThatThrownBy(() -> registry.register(shop)).isInstanceOf(OutcomeUnknownException.class);
        registry.deregister(shop);
        store.commit(delayed.get());
        await().until(() -> !store.exists(KEY));
    }

    @Test
    void theNewerOfTwoWithOneIdKeepsTheKey() {
        registry.register(shop);
        try (KvClient other = KvClient.open(url);
                OffkvServiceRegistry newer = new OffkvServiceRegistry(other)) {
            Registration twin = Records.registration("a", 8082);
            newer.register(twin);
            await().until(() -> registry.stateOf(shop).reason().contains("another process"));
            Entry taken = store.get(KEY);
            assertThat(taken.text()).contains("8082");
            assertThatThrownBy(() -> registry.register(shop)).hasMessageContaining("same id");
            assertThat(store.get(KEY)).isEqualTo(taken);
        }
        awaitRegistered();
        assertThat(store.get(KEY).text()).contains("8081");
    }

    @Test
    void deregisteringLeavesASuccessorsKeyAlone() {
        registry.register(shop);
        try (KvClient other = KvClient.open(url);
                OffkvServiceRegistry newer = new OffkvServiceRegistry(other)) {
            newer.register(Records.registration("a", 8082));
            Entry taken = store.get(KEY);
            registry.deregister(shop);
            assertThat(store.get(KEY)).isEqualTo(taken);
        }
    }

    @Test
    void aStatusOutlastsDeregistering() {
        registry.register(shop);
        registry.setStatus(shop, " out-of-service ");
        registry.deregister(shop);
        assertThat(store.exists(KEY)).isFalse();
        registry.register(shop);
        assertThat(store.get(KEY).text()).contains("\"instance_status\":\"OUT_OF_SERVICE\"");
        assertThatThrownBy(() -> registry.setStatus(shop, "UPP")).hasMessageContaining("[UP, OUT_OF_SERVICE, DOWN]");
        assertThat(registry.<String>getStatus(shop)).isEqualTo("OUT_OF_SERVICE");
    }

    @Test
    void anInstanceCanStartOutOfService() {
        shop.getMetadata().put("instance_status", "OUT_OF_SERVICE");
        registry.register(shop);
        assertThat(store.get(KEY).text()).contains("\"instance_status\":\"OUT_OF_SERVICE\"");
        registry.setStatus(shop, "UP");
        assertThat(store.get(KEY).text()).contains("\"instance_status\":\"UP\"");
    }

    @Test
    void closingErasesWhatIsLeft() {
        registry.register(shop);
        registry.register(Records.registration("b", 8082));
        registry.close();
        assertThat(store.children("/services/shop")).isEmpty();
    }

    private void awaitRegistered() {
        await().until(() -> registry.stateOf(shop).equals(RegistrationState.REGISTERED));
    }
}
