package dev.slipway.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Builds a document's tree from a reader's events, within the limits. An alias shares its anchor's node and is
 * charged its full size and depth, so a small body cannot expand into a large plan.
 */
final class TreeBuilder {

    private final PlanLimits limits;
    private final Findings findings;
    private final Deque<Open> open = new ArrayDeque<>();
    private final Map<String, Measured> anchors = new HashMap<>();
    private @Nullable Node root;
    private long size;

    /** The path of the document itself. */
    private final String rootPath;

    TreeBuilder(PlanLimits limits, Findings findings, String rootPath) {
        this.limits = limits;
        this.findings = findings;
        this.rootPath = rootPath;
    }

    void scalar(Node.Scalar scalar, @Nullable String anchor) {
        String text = Objects.requireNonNullElse(scalar.text(), "");
        // Written out, a value needs at least one more byte to set it apart from the next.
        Measured measured = new Measured(scalar, text.getBytes(UTF_8).length + 1L, 0);
        charge(measured.size(), 0, scalar.line());
        add(measured, anchor, scalar.line());
    }

    void alias(String anchor, int line) {
        Measured measured = anchors.get(anchor);
        if (measured == null) {
            throw new UnreadablePlanException(
                    line,
                    "this alias has no anchor that ends before it; if the * starts a value, put the value in quotes");
        }
        charge(measured.size(), measured.depth(), line);
        add(measured, null, line);
    }

    void begin(boolean mapping, int line, @Nullable String anchor) {
        String path = open.isEmpty() ? rootPath : open.element().nextPath();
        open.push(new Open(mapping, path, line, anchor, size));
        charge(1, 0, line);
    }

    void end() {
        Open ended = open.pop();
        add(new Measured(ended.toNode(), size - ended.sizeBefore, ended.depth + 1), ended.anchor, ended.line);
    }

    Node root() {
        return root == null ? new Node.Scalar(1, "", true) : root;
    }

    private void charge(long bytes, int depth, int line) {
        size += bytes;
        if (size > limits.maxBytes()) {
            throw new PlanTooLargeException(new Fault(
                    "",
                    line,
                    "with its aliases expanded, the plan is over the limit of " + limits.maxBytes() + " bytes"));
        }
        if (open.size() + depth > limits.maxNesting()) {
            throw new PlanTooLargeException(
                    new Fault("", line, "the plan is nested deeper than the limit of " + limits.maxNesting()));
        }
    }

    private void add(Measured measured, @Nullable String anchor, int line) {
        if (anchor != null) {
            anchors.put(anchor, measured);
        }
        Open parent = open.peek();
        if (parent != null) {
            parent.depth = Math.max(parent.depth, measured.depth());
            parent.add(measured.node(), line);
        } else if (!(measured.node() instanceof Node.Scalar scalar && scalar.blank())) {
            if (root != null) {
                throw new UnreadablePlanException(line, "expected one document, found a second");
            }
            root = measured.node();
        }
    }

    /** A megabyte can hold a third of a million tiny mappings, and a hash table for each would take 70 MB. */
    private static Map<String, Node.Entry> compact(Map<String, Node.Entry> entries) {
        return entries.size() < 2 ? Map.copyOf(entries) : entries;
    }

    private record Measured(Node node, long size, int depth) {}

    /** A list or a mapping whose end is still to come. */
    private final class Open {

        private final boolean mapping;
        private final String path;
        private final int line;
        private final @Nullable String anchor;
        private final long sizeBefore;
        private final List<Node> items = new ArrayList<>();
        private final Map<String, Node.Entry> entries = new LinkedHashMap<>();
        private final Map<String, Node.Entry> merged = new LinkedHashMap<>();
        private @Nullable String key;
        private int keyLine;
        private int depth;

        Open(boolean mapping, String path, int line, @Nullable String anchor, long sizeBefore) {
            this.mapping = mapping;
            this.path = path;
            this.line = line;
            this.anchor = anchor;
            this.sizeBefore = sizeBefore;
        }

        String nextPath() {
            return key == null ? path + "[" + items.size() + "]" : Findings.child(path, key);
        }

        void add(Node node, int at) {
            if (!mapping) {
                items.add(node);
            } else if (key != null) {
                put(key, node);
                key = null;
            } else if (node instanceof Node.Scalar scalar) {
                key = Field.trim(Objects.requireNonNullElse(scalar.text(), ""));
                keyLine = at;
            } else {
                throw new UnreadablePlanException(
                        at, "a key must be text; if this is a value that starts with { or [, put it in quotes");
            }
        }

        private void put(String name, Node value) {
            if (name.equals("<<")) {
                (value instanceof Node.Sequence several ? several.items() : List.of(value)).forEach(this::merge);
                return;
            }
            Node.Entry first = entries.putIfAbsent(name, new Node.Entry(keyLine, value));
            if (first != null && value.isMissing()) {
                findings.add(new Fault(path, keyLine, "duplicate key without a value, first on line " + first.line()));
            } else if (first != null) {
                findings.add(new Fault(
                        nextPath(),
                        keyLine,
                        "duplicate key " + Excerpts.quoted(name) + ", first on line " + first.line()));
            }
        }

        private void merge(Node source) {
            if (source instanceof Node.Mapping other) {
                other.entries().forEach(merged::putIfAbsent);
            } else {
                findings.add(new Fault(nextPath(), keyLine, "<< takes an alias of a mapping, or a list of them"));
            }
        }

        Node toNode() {
            if (!mapping) {
                return new Node.Sequence(line, List.copyOf(items));
            }
            if (merged.isEmpty()) {
                return new Node.Mapping(line, compact(entries));
            }
            merged.putAll(entries);
            return new Node.Mapping(line, merged);
        }
    }
}
