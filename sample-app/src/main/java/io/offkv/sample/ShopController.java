package io.offkv.sample;

import io.offkv.config.ConfigStatus;
import io.offkv.config.Live;
import io.offkv.config.OffkvConfig;
import io.offkv.kv.KvClient;
import io.offkv.leader.LeaderElection;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** What this copy runs with, and the ways to change it. */
@RestController
class ShopController {

    record State(String greeting, int discount, boolean leader, String version, List<ConfigStatus.HeldBack> heldBack) {}

    private static final int MAX_VALUE_BYTES = 1000;

    private final Live<ShopProperties> shop;
    private final LeaderElection election;
    private final OffkvConfig config;
    private final KvClient kv;
    private final String layer;

    @Value("${greeting:Hello}")
    private volatile String greeting = "";

    ShopController(
            Live<ShopProperties> shop,
            LeaderElection election,
            OffkvConfig config,
            KvClient kv,
            @Value("/config/${spring.application.name}") String layer) {
        this.shop = shop;
        this.election = election;
        this.config = config;
        this.kv = kv;
        this.layer = layer;
    }

    @GetMapping(path = "/greeting", produces = MediaType.TEXT_PLAIN_VALUE)
    String greeting() {
        return greeting + "\n";
    }

    /** Writes to the store, as any other tool could. The change comes back through the watch. */
    @PutMapping("/{name:greeting|discount}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void change(@PathVariable String name, InputStream body) throws IOException {
        byte[] value = body.readNBytes(MAX_VALUE_BYTES + 1);
        if (value.length > MAX_VALUE_BYTES) {
            throw new ResponseStatusException(HttpStatus.CONTENT_TOO_LARGE, "At most " + MAX_VALUE_BYTES + " bytes");
        }
        kv.put(layer + (name.equals("greeting") ? "/greeting" : "/shop/discount"), value);
    }

    @GetMapping("/state")
    State state() {
        ConfigStatus status = config.status();
        return new State(greeting, shop.get().discount(), election.isLeader(), status.version(), status.heldBack());
    }

    @PutMapping("/resignation")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void resign() {
        election.resign();
    }
}
