package io.offkv.store.zookeeper;

import io.offkv.kv.Keys;
import io.offkv.kv.StoreUnavailableException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.zookeeper.AddWatchMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooKeeper;

/** The recursive watches of one link. The server keeps one a path, so feeds on the same path share it. */
final class Watches {

    private final ZooKeeper zk;
    private final Map<String, Set<SubtreeFeed>> feeds = new ConcurrentHashMap<>();
    private volatile boolean broken;

    Watches(ZooKeeper zk) {
        this.zk = zk;
    }

    boolean isBroken() {
        return broken;
    }

    /** False if the link is broken. Requests sent after this are served with the watch in place. */
    synchronized boolean add(String path, SubtreeFeed feed) {
        if (broken) {
            return false;
        }
        feeds.computeIfAbsent(path, first -> ConcurrentHashMap.newKeySet()).add(feed);
        zk.addWatch(
                path,
                AddWatchMode.PERSISTENT_RECURSIVE,
                (rc, same, context) -> {
                    if (rc != Code.OK.intValue()) {
                        feed.fail(Link.readError(Code.get(rc), path));
                    }
                },
                null);
        return true;
    }

    synchronized void remove(String path, SubtreeFeed feed) {
        Set<SubtreeFeed> sharing = feeds.get(path);
        if (sharing != null && sharing.remove(feed) && sharing.isEmpty()) {
            feeds.remove(path);
            zk.removeAllWatches(path, Watcher.WatcherType.Any, true, (rc, same, context) -> {}, null);
        }
    }

    void dispatch(WatchedEvent event) {
        switch (event.getType()) {
            case NodeCreated, NodeDataChanged, NodeDeleted -> {
                String top = event.getPath();
                touch(top, event);
                while (!top.equals(Keys.ROOT)) {
                    top = Keys.parent(top);
                    touch(top, event);
                }
            }
            default -> {}
        }
    }

    private void touch(String top, WatchedEvent event) {
        feeds.getOrDefault(top, Set.of()).forEach(feed -> feed.touched(event.getPath()));
    }

    /** The server replays nothing after a reconnect, so every feed must start again. */
    void breakAll() {
        List<SubtreeFeed> all;
        synchronized (this) {
            broken = true;
            all = feeds.values().stream().flatMap(Set::stream).toList();
        }
        all.forEach(feed -> feed.fail(new StoreUnavailableException("the connection broke")));
    }
}
