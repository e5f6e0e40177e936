package dev.slipway.node.reconcile;

import dev.slipway.node.driver.Driver;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.GenerationId;
import dev.slipway.schemas.journal.GenerationEntry;
import dev.slipway.schemas.journal.Phase;
import dev.slipway.schemas.node.Errand;
import dev.slipway.schemas.node.Intent;
import dev.slipway.schemas.plan.Mount;
import dev.slipway.schemas.plan.Volumes;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Keeps a generation from starting on an empty folder where its data should be. */
record VolumeCheck(NodeServices node, GenerationState state) {

    private static final Duration LOOK_EVERY = Duration.ofSeconds(1);

    /** Returns once no volume is missing. Whether a deployment waits for that is the orchestrator's decision. */
    void await() throws IOException, InterruptedException {
        String formerWorkload = state.wanted().getVolumesFrom();
        if (formerWorkload != null) {
            node.volumes().takeOver(state.id(), formerWorkload);
        }
        List<String> reported = List.of();
        for (List<String> missing = missing(); !missing.isEmpty(); missing = missing()) {
            if (!missing.equals(reported)) {
                report(missing);
                reported = missing;
            }
            Thread.sleep(LOOK_EVERY.toMillis());
        }
        if (!reported.isEmpty()) {
            state.note("Its volumes are back");
            node.meter().reportSoon(state.id(), names());
        }
    }

    /** The orchestrator calls a volume new if it does not know of it, and the node may have it all the same. */
    void protectFromUndo() throws IOException {
        String deploymentId = state.wanted().getDeploymentId();
        Optional<Driver> driver = node.drivers().any(state.definition().getType());
        if (deploymentId != null && driver.isPresent()) {
            for (String name : newVolumes()) {
                driver.get().protectFromUndo(node.volumes().find(state.id(), name), deploymentId);
            }
        }
    }

    /** Their folders, of which the new ones are made, and those that it mounts. */
    Map<String, Path> open() throws IOException {
        Map<String, Path> folders = node.volumes().open(state.id(), names(), newVolumes());
        for (Mount mount : mounts()) {
            folders.put(Volumes.nameOf(mount), node.volumes().find(ownerOf(mount), mount.getVolume()));
        }
        node.meter().reportSoon(state.id(), newVolumes());
        return folders;
    }

    /** Those that hold nothing, if the generation never came up or completed. Any thread may ask. */
    List<String> empty() {
        GenerationEntry entry = state.entry();
        if (entry.getEstablished() || entry.getPhase() == Phase.COMPLETED) {
            return List.of();
        }
        // A start makes them, so one that is absent afterwards is missing.
        List<String> unmade = state.wasLaunched() ? List.of() : state.wanted().getNewVolumes();
        return names().stream()
                .filter(name -> !name.equals(Volumes.STACK))
                .filter(name -> node.volumes().holdsNothing(state.id(), name, unmade.contains(name)))
                .sorted()
                .toList();
    }

    private List<String> missing() {
        List<String> fresh = state.wanted().getErrand() == Errand.UNPACK ? List.copyOf(names()) : newVolumes();
        return Stream.concat(
                        names().stream()
                                .filter(name ->
                                        !fresh.contains(name) && node.volumes().isMissing(state.id(), name)),
                        mounts().stream()
                                // Until its turn, their owner may have yet to make them.
                                .filter(mount -> state.wanted().getIntent() == Intent.RUN)
                                .filter(mount -> node.volumes().isMissing(ownerOf(mount), mount.getVolume()))
                                .map(Volumes::nameOf))
                .toList();
    }

    private List<Mount> mounts() {
        return state.definition().getJob().getMounts();
    }

    private GenerationId ownerOf(Mount mount) {
        return new GenerationId(state.id().environment(), mount.getWorkload(), mount.getReplica(), 0);
    }

    private void report(List<String> missing) throws IOException {
        String message = ("expected the volume %s and found it gone. Put it back, or abandon it to start with an empty"
                        + " one. It belongs in %s")
                .formatted(
                        String.join(" and the volume ", missing),
                        node.volumes().find(state.id(), missing.get(0)).getParent());
        node.meter().reportSoon(state.id(), names());
        state.note(ErrorCode.VOLUME_MISSING + ": " + message);
        state.status()
                .block(Failures.describe(
                        node.settings().id(), state.id(), new StepFailure(ErrorCode.VOLUME_MISSING, message)));
    }

    /** The journal may hold an assignment from before the first start, and Kafka may be away. */
    private List<String> newVolumes() {
        return state.hasStarted() ? List.of() : state.wanted().getNewVolumes();
    }

    private Set<String> names() {
        return Volumes.of(state.definition());
    }
}
