package dev.slipway.orchestrator.simulation;

import dev.slipway.orchestrator.store.Output;
import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.node.Intent;
import dev.slipway.schemas.node.Retirement;
import dev.slipway.schemas.plan.Volumes;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.InstanceStatus;
import dev.slipway.schemas.status.RollbackOutcome;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.status.VolumeState;
import dev.slipway.schemas.status.VolumeStatus;
import dev.slipway.schemas.view.View;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Once users have seen an instance run on a volume, it is not deleted, dropped from the list, or made again empty on any
 * node, without a purge or an abandon. A deployment names all that it purges, and is never undone after that.
 */
final class NoVolumeGoesUnasked extends Invariant {

    /** From {@code workload/replica/volume} to its node. */
    private final Map<String, String> withData = new HashMap<>();

    private final Map<Long, Generation> generations = new HashMap<>();
    private final Set<Long> seenRunning = new HashSet<>();
    private final Set<Long> purges = new HashSet<>();
    private final Map<String, Set<String>> purgedBy = new HashMap<>();

    @Override
    void afterOutput(Output output, World world) {
        super.afterOutput(output, world);
        if (output.value() instanceof Assignment assignment) {
            assignment.getGenerations().forEach(generation -> generations.put(generation.getNumber(), generation));
            assignment.getRetirements().stream()
                    .filter(retirement -> !retirement.getPurge().isEmpty() && purges.add(retirement.getNumber()))
                    .forEach(retirement -> onPurge(assignment, retirement, world));
        } else if (output.value() instanceof View view
                && view.getVerdict() != null
                && view.getVerdict().getRefusal() == null) {
            Request request = world.request(view.getVerdict().getRequestId()).orElseThrow();
            if (request.getKind() == RequestKind.ABANDON_VOLUME) {
                withData.remove(path(request.getWorkloadName(), request.getReplica(), request.getVolumeName()));
            }
        }
    }

    @Override
    void onNodeAbandoned(String node) {
        withData.values().removeIf(node::equals);
    }

    /** A node that returns may act on an old order before it reads the next. That leaves another node's data alone. */
    @Override
    void onVolumeMade(SimulatedNode.Work by, String volume, World world) {
        String node = by.key.node();
        require(
                !withData.containsKey(volume) || (!node.equals(withData.get(volume)) && !isWanted(by.number, world)),
                () -> node + " made " + volume + " again, empty");
    }

    @Override
    void afterDecision(World world) {
        if (world.observed.view == null) {
            return;
        }
        for (InstanceStatus instance : world.observed.environment().getInstances()) {
            if ((instance.getStage() != Stage.RUNNING && instance.getStage() != Stage.COMPLETED)
                    || !seenRunning.add(instance.getGeneration())) {
                continue;
            }
            // A node that returns may report a start although the instance has been retired and purged since.
            boolean stands = instance.getStage() == Stage.COMPLETED
                    ? Optional.ofNullable(generations.get(instance.getGeneration()))
                            .filter(job -> job.getIntent() == Intent.RUN)
                            .isPresent()
                    : isWanted(instance.getGeneration(), world);
            if (stands) {
                Volumes.of(generations.get(instance.getGeneration()).getDefinition())
                        .forEach(name -> withData.put(
                                path(instance.getWorkload(), instance.getReplica(), name), instance.getNode()));
            }
        }
        Map<String, String> listed = world.observed.environment().getVolumes().stream()
                .collect(Collectors.toMap(NoVolumeGoesUnasked::path, VolumeStatus::getNode));
        followRenames(listed);
        require(
                listed.entrySet().containsAll(withData.entrySet()),
                () -> "of " + withData + ", only " + listed + " are listed");
    }

    @Override
    void onEnd(DeploymentStatus deployment, World world) {
        Set<String> asked = purgedBy.getOrDefault(deployment.getId(), Set.of());
        List<String> named = deployment.getPurgedVolumes().stream()
                .map(NoVolumeGoesUnasked::path)
                .toList();
        require(
                deployment.getRollback() == RollbackOutcome.INCOMPLETE || asked.equals(Set.copyOf(named)),
                () -> deployment + " purged " + asked);
        require(
                deployment.getPurgedVolumes().stream().noneMatch(volume -> volume.getState() == VolumeState.MISSING),
                () -> deployment + " claims to have deleted what its node lacks");
        require(
                deployment.getRollback() == null || named.stream().allMatch(volume -> volume.endsWith(Volumes.STACK)),
                () -> deployment + " was undone after a purge");
    }

    private static boolean isWanted(long number, World world) {
        return world.observed.wanted().stream().anyMatch(generation -> generation.getNumber() == number);
    }

    /** Histories rename only between these two. */
    private void followRenames(Map<String, String> listed) {
        for (String volume : List.copyOf(withData.keySet())) {
            String twin = volume.startsWith("db/") ? volume.replace("db/", "store/") : volume.replace("store/", "db/");
            if (!listed.containsKey(volume)
                    && !withData.containsKey(twin)
                    && withData.get(volume).equals(listed.get(twin))) {
                withData.put(twin, withData.remove(volume));
            }
        }
    }

    /** What a move deletes has been put in place on another node first. */
    private void onMove(String volume, String by, World world) {
        String to = world.deployment(by).getTransfer().getToNode();
        require(
                !withData.containsKey(volume)
                        || world.oneOffStarts.stream()
                                .anyMatch(errand -> by.equals(errand.generation.getDeploymentId())
                                        && errand.key.node().equals(to)
                                        && errand.stage == Stage.COMPLETED),
                () -> by + " deletes " + volume + ", which has not arrived on " + to);
        withData.replace(volume, to);
    }

    private void onPurge(Assignment assignment, Retirement retirement, World world) {
        String by = retirement.getDeploymentId();
        for (String name : retirement.getPurge()) {
            String volume = path(assignment.getWorkload(), assignment.getReplica(), name);
            if (world.request(by)
                            .filter(request -> request.getKind() == RequestKind.TRANSFER)
                            .isPresent()
                    && !name.equals(Volumes.STACK)) {
                onMove(volume, by, world);
                continue;
            }
            boolean unfinishedStack = withData.remove(volume) == null && name.equals(Volumes.STACK);
            require(
                    world.request(by).filter(Request::getPurge).isPresent() || unfinishedStack,
                    () -> by + " deletes " + volume + " unasked");
            purgedBy.computeIfAbsent(by, id -> new HashSet<>()).add(volume);
        }
    }

    private static String path(VolumeStatus volume) {
        return path(volume.getWorkload(), volume.getReplica(), volume.getName());
    }

    private static String path(String workload, int replica, String name) {
        return workload + "/" + replica + "/" + name;
    }
}
