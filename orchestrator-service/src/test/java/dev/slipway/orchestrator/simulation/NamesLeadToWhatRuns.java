package dev.slipway.orchestrator.simulation;

import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.node.Intent;
import dev.slipway.schemas.node.Neighbour;
import dev.slipway.schemas.node.Whereabouts;
import dev.slipway.schemas.status.InstanceStatus;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * A name never leads to an address that its workload does not have. In the end it leads to a serving replica wherever one can be
 * reached, and that one lets the caller in.
 */
final class NamesLeadToWhatRuns extends Invariant {

    @Override
    void atRest(World world) {
        if (world.observed.view == null) {
            return;
        }
        List<InstanceStatus> listed = world.observed.environment().getInstances();
        for (Assignment assignment : world.observed.assignments.values()) {
            assignment.getGenerations().stream()
                    .filter(generation -> generation.getIntent() == Intent.RUN)
                    .flatMap(generation -> generation.getBriefing().getNeighbours().stream())
                    .filter(neighbour -> !neighbour.getWorkload().equals(assignment.getWorkload()))
                    .forEach(neighbour -> check(assignment.getNode(), neighbour, listed, world));
        }
    }

    private void check(String node, Neighbour neighbour, List<InstanceStatus> listed, World world) {
        Set<String> led = neighbour.getRoutes().stream()
                .flatMap(route -> route.getAddresses().stream())
                .collect(Collectors.toSet());
        List<InstanceStatus> usable = listed.stream()
                .filter(instance -> instance.getWorkload().equals(neighbour.getWorkload()))
                .filter(instance -> instance.getAddresses().values().stream()
                        .anyMatch(address -> NoNodeGetsAnAddressThatItCannotUse.canUse(
                                node, instance.getNode(), address.split(":")[0], world)))
                .toList();
        Supplier<String> found =
                () -> node + " has " + neighbour + " among " + world.cluster.whereabouts + " and " + listed;
        require(
                led.stream()
                        .allMatch(address -> usable.stream()
                                .anyMatch(instance -> instance.getAddresses().containsValue(address))),
                found);
        List<InstanceStatus> serving =
                usable.stream().filter(InstanceStatus::getServing).toList();
        require(
                serving.isEmpty()
                        || serving.stream()
                                .anyMatch(instance ->
                                        led.containsAll(instance.getAddresses().values())),
                found);
        Whereabouts caller = world.cluster.whereabouts.get(node);
        world.observed.wanted().stream()
                .filter(generation ->
                        serving.stream().anyMatch(instance -> instance.getGeneration() == generation.getNumber()))
                .filter(generation -> caller != null
                        && !generation.getDefinition().getExpose().isEmpty())
                .forEach(generation ->
                        require(generation.getBriefing().getCallers().contains(caller.getHost()), found));
    }
}
