package io.offkv.config;

import java.io.StringReader;
import java.util.IdentityHashMap;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.SequenceNode;

/** Counts what a YAML text would expand to. Boot puts no limit on aliases, so that ten lines can fill any heap. */
final class YamlAliases {

    private final long limit;
    private final IdentityHashMap<Node, Long> sizes = new IdentityHashMap<>();

    private YamlAliases(long limit) {
        this.limit = limit;
    }

    static boolean expandPast(String text, long limit) {
        LoaderOptions options = new LoaderOptions();
        options.setMaxAliasesForCollections(Integer.MAX_VALUE);
        options.setCodePointLimit(Integer.MAX_VALUE);
        YamlAliases counter = new YamlAliases(limit);
        long total = 0;
        for (Node document : new Yaml(options).composeAll(new StringReader(text))) {
            total += counter.size(document);
        }
        return total > limit;
    }

    private long size(Node node) {
        // A node that is met again from within itself has no end.
        Long known = sizes.putIfAbsent(node, limit + 1);
        if (known != null) {
            return known;
        }
        long size = 0;
        if (node instanceof SequenceNode sequence) {
            for (Node item : sequence.getValue()) {
                size += size(item);
            }
        } else if (node instanceof MappingNode mapping) {
            for (NodeTuple entry : mapping.getValue()) {
                size += size(entry.getKeyNode()) - 1 + size(entry.getValueNode());
            }
        }
        size = Math.min(limit + 1, Math.max(1, size));
        sizes.put(node, size);
        return size;
    }
}
