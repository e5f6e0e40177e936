package dev.slipway.orchestrator.simulation;

import dev.slipway.orchestrator.store.Output;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.node.Intent;
import dev.slipway.schemas.plan.SecretNames;
import dev.slipway.schemas.view.SecretUse;
import dev.slipway.schemas.view.SecretView;
import dev.slipway.schemas.view.View;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * A generation gets the versions that its secrets have when it is assigned, and keeps them. The environment's view shows
 * the oldest that a service which is told to run holds.
 */
final class SecretUsesTellTheTruth extends Invariant {

    private final Map<Long, Map<String, Long>> given = new HashMap<>();

    @Override
    void afterOutput(Output output, World world) {
        if (output.value() instanceof View view && view.getEnvironment() != null) {
            checkView(world);
        }
    }

    @Override
    void afterDecision(World world) {
        for (Generation generation : world.observed.wanted()) {
            Map<String, Long> expected = given.computeIfAbsent(
                    generation.getNumber(),
                    number -> SecretNames.all(generation.getDefinition()).stream()
                            .map(world.observed.secrets::get)
                            .filter(Objects::nonNull)
                            .collect(Collectors.toMap(SecretView::getName, SecretView::getVersion)));
            // A poll takes up each new value of its login.
            Optional.ofNullable(generation.getBriefing().getPoll())
                    .filter(poll -> poll.getAuthVersion() != null
                            && !SecretNames.held(generation.getDefinition()).contains(poll.getAuth()))
                    .ifPresent(poll -> expected.put(poll.getAuth(), poll.getAuthVersion()));
            require(
                    expected.equals(generation.getSecretVersions()),
                    () -> "expected " + expected + " in " + generation);
        }
    }

    @Override
    void atRest(World world) {
        if (world.observed.view != null) {
            checkView(world);
        }
    }

    private void checkView(World world) {
        List<SecretUse> expected = world.observed.current().getWorkloads().stream()
                .flatMap(workload -> SecretNames.all(workload).stream()
                        .map(secret -> new SecretUse(
                                secret, workload.getName(), oldestHeld(secret, workload.getName(), world))))
                .sorted(Comparator.comparing(SecretUse::getSecret).thenComparing(SecretUse::getWorkload))
                .toList();
        List<SecretUse> found = world.observed.view.getSecretUses();
        require(expected.equals(found), () -> "expected " + expected + " and found " + found);
    }

    private static Long oldestHeld(String secret, String workload, World world) {
        return world.observed.wanted().stream()
                .filter(generation -> generation.getIntent() == Intent.RUN)
                .filter(generation -> generation.getDefinition().getName().equals(workload)
                        && !Workloads.isJob(generation.getDefinition())
                        && SecretNames.held(generation.getDefinition()).contains(secret))
                .map(generation -> generation.getSecretVersions().getOrDefault(secret, 0L))
                .min(Comparator.naturalOrder())
                .orElse(null);
    }
}
