package dev.slipway.orchestrator.reconcile;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How far a deployment may go before its next checkpoint.
 *
 * @param held by workload, the replicas that are prepared and no more
 * @param trials by name, the workloads whose new version is being judged
 */
public record Restraint(Map<String, Set<Integer>> held, Map<String, Trial> trials) {
    public static final Restraint NONE = new Restraint(Map.of(), Map.of());

    /**
     * @param keepsOld whether the old instances stay beside the new
     * @param traffic the new ones' share in percent. Null gives all instances alike
     */
    public record Trial(boolean keepsOld, @Nullable Integer traffic) {}

    boolean holds(String workload, int replica) {
        return held.getOrDefault(workload, Set.of()).contains(replica);
    }

    boolean keepsOldOf(String workload) {
        return Optional.ofNullable(trials.get(workload)).filter(Trial::keepsOld).isPresent();
    }
}
