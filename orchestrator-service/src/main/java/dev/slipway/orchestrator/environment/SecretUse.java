package dev.slipway.orchestrator.environment;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.orchestrator.plan.Plan;
import dev.slipway.orchestrator.plan.Workload;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A workload of the version in force that names a secret.
 *
 * @param version the oldest that a running service of it holds. Null if none holds the secret
 */
public record SecretUse(
        String secret, String workload, @Nullable Long version) {

    private static final int MAX_LISTED = 5000;

    /** The version that a file on a node counts as. */
    private static final long FILE = 0;

    /** Sorted by secret and workload. */
    public static List<SecretUse> of(Plan current, Environment environment) {
        Map<String, List<Instance>> running = environment.instances().stream()
                .filter(Instance::isRunning)
                .collect(Collectors.groupingBy(Instance::workload));
        return current.workloads().stream()
                .flatMap(workload -> usesOf(workload, running.getOrDefault(workload.name(), List.of())))
                .sorted(Comparator.comparing(SecretUse::secret).thenComparing(SecretUse::workload))
                .limit(MAX_LISTED)
                .toList();
    }

    /** What an instance keeps for as long as it runs, if it is given these versions. A job ends, so it holds nothing. */
    static Map<String, Long> heldBy(Workload definition, Map<String, Long> versions) {
        Map<String, Long> held = new TreeMap<>();
        if (!definition.isJob()) {
            definition.heldSecretNames().forEach(name -> held.put(name, versions.getOrDefault(name, FILE)));
        }
        return held;
    }

    private static Stream<SecretUse> usesOf(Workload workload, List<Instance> running) {
        Set<String> names = workload.secretNames();
        if (names.isEmpty()) {
            return Stream.empty();
        }
        // The first release knew nothing but files.
        Map<String, Long> allFiles = heldBy(workload, Map.of());
        Map<String, Long> oldest = new HashMap<>();
        for (Instance instance : running) {
            requireNonNullElse(instance.spec().heldSecrets(), allFiles)
                    .forEach((name, version) -> oldest.merge(name, version, Math::min));
        }
        return names.stream().map(name -> new SecretUse(name, workload.name(), oldest.get(name)));
    }
}
