package io.offkv.it.faults.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.it.kit.Child;
import io.offkv.it.kit.Jvm;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.Timer;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** In a JVM of its own, since other tests change what this one holds. */
class UsageTest {

    private static final List<Object> LEAKED = new ArrayList<>();

    public static void main(String[] args) throws IOException {
        Usage before = Usage.now(0);
        System.out.println("idle: " + Usage.now(0).grownSince(before));
        for (int i = 0; i < 20; i++) {
            LEAKED.add(new byte[1 << 20]);
            LEAKED.add(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
            LEAKED.add(new Timer(true));
        }
        System.out.println("leaking: " + new TreeSet<>(Usage.now(1).grownSince(before)));
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void seesEachKindOfLeak() {
        assertThat(Child.run(Jvm.of(UsageTest.class).command()))
                .contains("idle: []", "leaking: [heap, keys, sockets, threads]");
    }
}
