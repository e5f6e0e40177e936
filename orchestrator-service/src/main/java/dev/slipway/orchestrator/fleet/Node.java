package dev.slipway.orchestrator.fleet;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an environment needs to know of a node.
 *
 * @param timedOut lost for longer than the node timeout
 * @param unheard silent for long and yet not lost, since no gateway was there to hear its link
 * @param formerTypes those that it has offered and does not offer now, as after a trial that failed
 */
public record Node(
        NodeStatus status,
        boolean timedOut,
        @Nullable String peerUrl,
        List<String> cached,
        @Nullable Whereabouts whereabouts,
        @Nullable List<String> secretFiles,
        boolean unheard,
        List<String> formerTypes) {

    /** A node may call its types what it likes. */
    private static final int MOST_FORMER_TYPES = 16;

    public String id() {
        return status.id();
    }

    public NodeState state() {
        return status.state();
    }

    public Map<String, String> labels() {
        return status.labels();
    }

    public List<String> types() {
        return status.types();
    }

    /** What decides whether instances may stay or start on it. Its load changes far more often, and wakes nobody. */
    public List<Object> eligibility() {
        return List.of(state(), timedOut, labels(), types(), Optional.ofNullable(whereabouts));
    }

    /** Its {@link #formerTypes} once it offers these. */
    List<String> typesLostTo(List<String> offered) {
        return Stream.concat(formerTypes.stream(), types().stream())
                .filter(type -> !offered.contains(type))
                .distinct()
                .sorted()
                .limit(MOST_FORMER_TYPES)
                .toList();
    }

    Node withStatus(NodeStatus status) {
        return new Node(status, timedOut, peerUrl, cached, whereabouts, secretFiles, unheard, formerTypes);
    }

    Node withTimedOut(boolean timedOut) {
        return new Node(status, timedOut, peerUrl, cached, whereabouts, secretFiles, unheard, formerTypes);
    }

    Node withUnheard(boolean unheard) {
        return new Node(status, timedOut, peerUrl, cached, whereabouts, secretFiles, unheard, formerTypes);
    }
}
