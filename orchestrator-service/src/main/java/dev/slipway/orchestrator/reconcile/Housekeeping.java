package dev.slipway.orchestrator.reconcile;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.orchestrator.environment.Action;
import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.EnvironmentScope;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.Phase;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.plan.Definition;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The actions that keep the records true, whatever is desired. */
public final class Housekeeping {

    private Housekeeping() {}

    /** Before a pass. A vanished node's volumes stay on the books, and hold their replicas' places, unless they were abandoned. */
    public static List<Action> before(Environment environment, Fleet fleet) {
        return environment.allInstances().stream()
                .<Action>flatMap(instance -> {
                    if ((instance.isAssigned() || instance.is(Phase.RETIRED))
                            && fleet.find(instance.node()).isEmpty()) {
                        return Stream.of(new Action.Drop(instance.generation()));
                    } else if (instance.is(Phase.RETIRED) && instance.isFailedPurge()) {
                        return Stream.of(new Action.GiveUpPurge(instance.generation()));
                    }
                    return Timeouts.isExcused(instance, fleet)
                            ? Stream.of(new Action.ExcuseSilence(instance.generation()))
                            : Stream.empty();
                })
                .toList();
    }

    /** Notes the version of each instance that has come up and is not of the one in force. */
    public static List<Action.Label> labelOutdated(EnvironmentScope scope, Environment environment, Target inForce) {
        Map<String, String> fingerprints = inForce.fingerprints();
        String running = scope.header().deployments().active();
        Map<List<String>, Long> found = new HashMap<>();
        return environment.instances().stream()
                .filter(instance -> instance.isUp()
                        && instance.spec().version() == null
                        && !instance.wasStartedBy(running)
                        && !instance.spec().fingerprint().equals(fingerprints.get(instance.workload())))
                .map(instance -> new Action.Label(
                        instance.generation(),
                        found.computeIfAbsent(
                                List.of(instance.workload(), instance.spec().fingerprint()),
                                key -> versionOf(instance, scope))))
                .toList();
    }

    /** A new deployment tries again what has been given up on. */
    public static List<Action.Forgive> forgive(Environment environment) {
        return environment.instances().stream()
                .filter(instance -> instance.setbacks().retryAt() != null)
                .map(instance -> new Action.Forgive(instance.generation()))
                .toList();
    }

    /** Forgets instances that have ended. Not during a deployment, which needs them to show them and to undo it. */
    public static List<Action.Drop> tidy(InstanceDiff diff, Environment environment) {
        Set<Long> remembered = new HashSet<>();
        diff.slots().forEach(slot -> {
            Stream.concat(Stream.ofNullable(slot.current()), slot.fallback().stream())
                    .forEach(member -> remembered.add(member.generation()));
            Optional<String> fallback =
                    slot.fallback().map(worked -> worked.spec().fingerprint());
            slot.members().stream()
                    .filter(member -> member.isOf(slot.definition())
                            || fallback.equals(Optional.of(member.spec().fingerprint())))
                    .filter(member -> requireNonNullElse(member.setbacks().retryAt(), Instant.EPOCH)
                            .isAfter(environment.now()))
                    .forEach(member -> remembered.add(member.generation()));
        });
        return environment.instances().stream()
                .filter(instance -> instance.is(Phase.ENDED) && !remembered.contains(instance.generation()))
                .map(instance -> new Action.Drop(instance.generation()))
                .toList();
    }

    private static long versionOf(Instance instance, EnvironmentScope scope) {
        return scope.versionNumbers()
                .filter(number -> Optional.ofNullable(scope.version(number)
                                .orElseThrow()
                                .blueprint()
                                .plan()
                                .byName()
                                .get(instance.workload()))
                        .map(Definition::of)
                        .filter(instance::isOf)
                        .isPresent())
                .findFirst()
                .orElse(0);
    }
}
