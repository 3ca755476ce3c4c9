package io.offkv.store.consul;

import io.offkv.kv.spi.Threads;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;

/**
 * Shares a bounded number of polls among any number of ranges. A range has a poll of exactly its stem, until there
 * are many under one ancestor; further ranges there share a poll of that ancestor.
 */
final class Polls {

    private static final int MAX_UNDER_ONE_ANCESTOR = 16;

    /** With this many, the next poll is of the root and serves all who come later. */
    private static final int MAX_POLLS = 40;

    private final KvApi api;
    private final String root;
    private final Duration timeout;
    private final ExecutorService threads = Threads.elastic("consul-poll");
    private final Map<String, Poll> running = new HashMap<>();

    Polls(KvApi api, String root, Duration timeout) {
        this.api = api;
        this.root = Layout.partThatFitsUrl(root);
        this.timeout = timeout;
    }

    /** The feed gets a hint after every change from now on. The range must have been looked at. */
    synchronized Poll.Member join(ConsulFeed feed, Range range) {
        String stem = stemToPoll(range.stem);
        Poll existing = running.get(stem);
        Poll poll = existing != null
                ? existing
                : new Poll(api, stem, stem.equals(range.stem) ? range.outline() : new Outline(0, Set.of()), timeout);
        Poll.Member member = new Poll.Member(poll, feed, range);
        poll.members.add(member);
        if (existing == null) {
            running.put(stem, poll);
            threads.execute(() -> run(poll));
        }
        return member;
    }

    void leave(Poll.Member member) {
        member.poll().members.remove(member);
    }

    private String stemToPoll(String wanted) {
        if (running.containsKey(wanted)) {
            return wanted;
        }
        boolean full = running.size() >= MAX_POLLS;
        for (String above = Layout.parent(wanted); above.length() > root.length(); above = Layout.parent(above)) {
            if (running.containsKey(above) ? full || isCrowded(above) : !full && isCrowded(above)) {
                return above;
            }
        }
        return full ? root : wanted;
    }

    private boolean isCrowded(String ancestor) {
        return running.keySet().stream()
                        .filter(stem -> Layout.isWithin(stem, ancestor))
                        .count()
                >= MAX_UNDER_ONE_ANCESTOR;
    }

    private void run(Poll poll) {
        try {
            while (!endIfUnwanted(poll)) {
                poll.queryOnce();
            }
        } catch (RuntimeException e) {
            synchronized (this) {
                running.remove(poll.stem);
            }
            poll.members.forEach(member -> member.feed().fail(e));
        }
    }

    private synchronized boolean endIfUnwanted(Poll poll) {
        return poll.members.isEmpty() && running.remove(poll.stem, poll);
    }

    void close() {
        threads.shutdown();
    }
}
