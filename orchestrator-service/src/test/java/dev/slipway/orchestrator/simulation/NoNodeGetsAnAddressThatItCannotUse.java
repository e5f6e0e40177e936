package dev.slipway.orchestrator.simulation;

import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.node.Intent;
import dev.slipway.schemas.node.Whereabouts;
import dev.slipway.schemas.plan.StableAddress;
import dev.slipway.schemas.status.InstanceStatus;
import dev.slipway.schemas.status.Stage;
import java.net.URI;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A node can use each upstream and each peer at the moment that it is given it. If no node has moved, every upstream in the
 * end leads to a process that it can reach, not just to one whose address is spelt the same.
 */
final class NoNodeGetsAnAddressThatItCannotUse extends Invariant {

    private final Set<Long> assigned = new HashSet<>();
    private final Set<Long> toldToRun = new HashSet<>();
    private List<InstanceStatus> listedBefore = List.of();

    @Override
    void afterDecision(World world) {
        List<InstanceStatus> listed = world.observed.view == null
                ? List.of()
                : world.observed.environment().getInstances();
        for (Assignment assignment : world.observed.assignments.values()) {
            for (Generation generation : assignment.getGenerations()) {
                if (assigned.add(generation.getNumber())) {
                    Stream.concat(generation.getPeers().stream(), generation.getHolders().stream())
                            .forEach(peer -> checkPeer(assignment.getNode(), URI.create(peer), world));
                }
                if (generation.getIntent() == Intent.RUN && toldToRun.add(generation.getNumber())) {
                    checkUpstreams(
                            assignment.getNode(),
                            generation,
                            Stream.concat(listedBefore.stream(), listed.stream())
                                    .toList(),
                            world);
                }
            }
        }
        listedBefore = listed;
    }

    @Override
    void atRest(World world) {
        boolean allUp = listedBefore.stream()
                .allMatch(instance -> instance.getStage() == Stage.RUNNING || instance.getStage() == Stage.COMPLETED);
        // A dependent keeps the address of what has been scaled to 0.
        boolean anyStopped =
                world.observed.current().getWorkloads().stream().anyMatch(workload -> workload.getReplicas() == 0);
        if (allUp && !anyStopped && !world.cluster.anyNodeMoved) {
            world.observed
                    .assignments
                    .values()
                    .forEach(assignment -> assignment
                            .getGenerations()
                            .forEach(generation ->
                                    checkUpstreams(assignment.getNode(), generation, listedBefore, world)));
        }
    }

    private void checkUpstreams(String node, Generation generation, List<InstanceStatus> instances, World world) {
        generation
                .getUpstreams()
                .forEach((dependency, addresses) -> addresses
                        .values()
                        .forEach(address -> require(
                                instances.stream()
                                        .filter(instance ->
                                                instance.getWorkload().equals(dependency)
                                                        && (StableAddress.isOne(address)
                                                                || instance.getAddresses()
                                                                        .containsValue(address)))
                                        .anyMatch(instance -> instance.getAddresses().values().stream()
                                                .anyMatch(own ->
                                                        canUse(node, instance.getNode(), own.split(":")[0], world))),
                                () -> node + " has " + address + " for " + dependency + ", among "
                                        + world.cluster.whereabouts + " and " + instances)));
    }

    private void checkPeer(String node, URI peer, World world) {
        String server =
                peer.getPath().isEmpty() ? peer.getHost() : peer.getPath().substring(1);
        Whereabouts where = world.cluster.whereabouts.get(node);
        boolean linked = where != null && where.getSite() != null;
        require(
                linked == peer.getScheme().equals("https") && canUse(node, server, peer.getHost(), world),
                () -> node + " is sent to " + peer + ", among " + world.cluster.whereabouts);
    }

    static boolean canUse(String client, String server, String host, World world) {
        Whereabouts from = world.cluster.whereabouts.get(client);
        Whereabouts to = world.cluster.whereabouts.get(server);
        if (client.equals(server)
                || from == null
                || to == null
                || from.getMachine().equals(to.getMachine())) {
            return true;
        }
        return !host.equals("127.0.0.1") && (!to.getBehindNat() || to.getSite().equals(from.getSite()));
    }
}
