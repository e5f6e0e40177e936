package dev.slipway.orchestrator.simulation;

import static dev.slipway.orchestrator.simulation.World.request;

import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentKind;
import dev.slipway.schemas.status.TransferKind;
import dev.slipway.schemas.status.VolumeStatus;
import java.util.List;
import java.util.Random;

/** What goes on in an environment between its releases, sensible or not. */
record RandomOperator(World world) {

    private static final List<String> NAMES = List.of("db", "db", "store", "migrate", "web");

    void act() {
        Random random = world.random;
        if (world.observed.view == null || !world.observed.view.getDeployed()) {
            return;
        }
        SimulatedNode node = pick(List.copyOf(world.nodes.values()));
        switch (random.nextInt(10)) {
            case 0, 1 ->
                world.send(request(RequestKind.SCALE)
                        .setWorkloadName(pick(NAMES))
                        .setReplicas(random.nextInt(4))
                        .setDryRun(random.nextInt(10) == 0));
            case 2 -> world.run(pick(NAMES), random.nextInt(4) == 0 ? "crash" : "psql");
            case 3 -> world.run("migrate");
            case 4 ->
                world.observed.runs.values().stream()
                        .filter(run -> run.getFinishedAt() == null)
                        .findFirst()
                        .ifPresent(run ->
                                world.send(request(RequestKind.CANCEL_RUN).setRunId(run.getId())));
            case 5 -> node.runsHang = !node.runsHang;
            case 6 ->
                world.processes(pick(NAMES))
                        .forEach(work -> world.nodes.get(work.key.node()).sicken(work));
            default -> copyAVolume(node);
        }
    }

    void cancelACopy() {
        world.observed.deployments.values().stream()
                .filter(deployment ->
                        deployment.getKind() == DeploymentKind.TRANSFER && deployment.getFinishedAt() == null)
                .findFirst()
                .ifPresent(copy -> world.cancel(copy.getId()));
    }

    private void copyAVolume(SimulatedNode to) {
        List<VolumeStatus> volumes = world.observed.environment().getVolumes();
        if (!volumes.isEmpty()) {
            VolumeStatus volume = pick(volumes);
            TransferKind kind =
                    pick(List.of(TransferKind.EXPORT, TransferKind.IMPORT, TransferKind.MOVE, TransferKind.MOVE));
            world.send(World.transfer(
                    kind,
                    volume.getWorkload(),
                    volume.getReplica(),
                    kind == TransferKind.MOVE && world.random.nextBoolean() ? to.id : null));
        }
    }

    private <T> T pick(List<T> choices) {
        return choices.get(world.random.nextInt(choices.size()));
    }
}
