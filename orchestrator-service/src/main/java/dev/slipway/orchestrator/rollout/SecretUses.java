package dev.slipway.orchestrator.rollout;

import dev.slipway.orchestrator.definition.Plans;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.SecretNames;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.view.SecretUse;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Which workloads name which secrets, and which versions of them their running services were started with. */
public final class SecretUses {

    private static final int MAX_LISTED = 5000;

    /** The version that a file on a node counts as. */
    private static final long FILE = 0;

    private SecretUses() {}

    /** Sorted by secret and workload. */
    public static List<SecretUse> of(Plan current, Roster roster) {
        Map<String, List<Instance>> running =
                roster.all().stream().filter(Instance::isRunning).collect(Collectors.groupingBy(Instance::workload));
        return current.getWorkloads().stream()
                .flatMap(workload -> usesOf(workload, running.getOrDefault(workload.getName(), List.of())))
                .sorted(Comparator.comparing(SecretUse::getSecret).thenComparing(SecretUse::getWorkload))
                .limit(MAX_LISTED)
                .toList();
    }

    /** What an instance keeps for as long as it runs, if it is given these versions. A job ends, so it holds nothing. */
    static Map<String, Long> heldBy(Workload definition, Map<String, Long> versions) {
        Map<String, Long> held = new TreeMap<>();
        if (!Plans.isJob(definition)) {
            SecretNames.held(definition).forEach(name -> held.put(name, versions.getOrDefault(name, FILE)));
        }
        return held;
    }

    private static Stream<SecretUse> usesOf(Workload workload, List<Instance> running) {
        Set<String> names = SecretNames.all(workload);
        if (names.isEmpty()) {
            return Stream.empty();
        }
        // The first release knew nothing but files.
        Map<String, Long> allFiles = heldBy(workload, Map.of());
        Map<String, Long> oldest = new HashMap<>();
        for (Instance instance : running) {
            Objects.requireNonNullElse(instance.stored.getHeldSecrets(), allFiles)
                    .forEach((name, version) -> oldest.merge(name, version, Math::min));
        }
        return names.stream().map(name -> new SecretUse(name, workload.getName(), oldest.get(name)));
    }
}
