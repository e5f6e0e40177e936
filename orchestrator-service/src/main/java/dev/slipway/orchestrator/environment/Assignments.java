package dev.slipway.orchestrator.environment;

import static java.util.Objects.requireNonNull;

import dev.slipway.orchestrator.state.Message;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers the generations of each replica on each node into the one record that its node reads. */
final class Assignments {

    private record Place(String node, String workload, int replica) {

        static Place of(Instance instance) {
            return new Place(instance.placedNode(), instance.workload(), instance.replica());
        }
    }

    private final Environment environment;
    private final Map<Place, List<Instance>> members;

    Assignments(Environment environment) {
        this.environment = environment;
        this.members = environment.allInstances().stream()
                .filter(instance -> instance.node() != null)
                .collect(Collectors.groupingBy(Place::of));
    }

    List<Message> changed(List<Instance> dropped) {
        return Stream.concat(
                        environment.allInstances().stream()
                                .filter(instance -> instance.contact().unsent()),
                        dropped.stream().filter(this::isStillListed))
                .map(Place::of)
                .distinct()
                .map(place -> new Message(
                        Message.Kind.ASSIGNMENT,
                        place.node,
                        environment.name() + "/" + place.workload + "/" + place.replica,
                        assignment(place)))
                .toList();
    }

    private boolean isStillListed(Instance dropped) {
        if (dropped.node() == null || dropped.is(Phase.UNPLACED)) {
            return false;
        }
        return dropped.contact().unsent()
                || !dropped.is(Phase.ENDED)
                || isKept(dropped, members.getOrDefault(Place.of(dropped), List.of()));
    }

    private @Nullable Assignment assignment(Place place) {
        List<Instance> all = members.getOrDefault(place, List.of());
        List<Generation> wanted = all.stream()
                .filter(Instance::isAssigned)
                .map(instance -> environment
                        .generationOf(instance)
                        .orElseThrow()
                        .withVolumes(
                                environment.volumes().newVolumesOf(instance),
                                environment.volumes().formerNameFor(instance)))
                .toList();
        List<Assignment.Retirement> retirements = all.stream()
                .filter(instance -> instance.is(Phase.RETIRED))
                .map(instance -> new Assignment.Retirement(
                        instance.generation(),
                        instance.owner().deploymentId(),
                        instance.spec().purge() ? instance.spec().volumes() : List.of()))
                .toList();
        if (wanted.isEmpty() && retirements.isEmpty()) {
            return null;
        }
        List<String> keep = all.stream()
                .filter(instance -> isKept(instance, all))
                .map(instance -> requireNonNull(instance.spec().sha256()))
                .distinct()
                .toList();
        return new Assignment(
                place.node, environment.name(), place.workload, place.replica, wanted, retirements, keep, null);
    }

    /** An instance that has been replaced is remembered for as long as it may be needed again, and its artifact with it. */
    private static boolean isKept(Instance instance, List<Instance> all) {
        String sha256 = instance.spec().sha256();
        return sha256 != null
                && !instance.isLive()
                && instance.wasEstablished()
                && all.stream()
                        .anyMatch(other -> other.isAssigned()
                                && !sha256.equals(other.spec().sha256()));
    }
}
