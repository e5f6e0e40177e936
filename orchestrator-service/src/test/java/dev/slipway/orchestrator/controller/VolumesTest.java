package dev.slipway.orchestrator.controller;

import static dev.slipway.orchestrator.simulation.Workloads.database;
import static dev.slipway.orchestrator.simulation.Workloads.plan;
import static dev.slipway.orchestrator.simulation.Workloads.service;
import static dev.slipway.orchestrator.simulation.World.request;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.simulation.SimulatedNode;
import dev.slipway.orchestrator.simulation.World;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.node.VolumeReport;
import dev.slipway.schemas.plan.Volumes;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.plan.WorkloadType;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Health;
import dev.slipway.schemas.status.InstanceStatus;
import dev.slipway.schemas.status.NodeState;
import dev.slipway.schemas.status.RollbackOutcome;
import dev.slipway.schemas.status.VolumeState;
import dev.slipway.schemas.status.VolumeStatus;
import dev.slipway.schemas.view.Preview;
import dev.slipway.schemas.view.RefusalKind;
import dev.slipway.schemas.view.Verdict;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class VolumesTest {

    private static final String DATA = "db/0/data";
    private static final Duration A_WHILE = Duration.ofMinutes(10);

    private final World world = new World(1, "a");
    private final SimulatedNode node = world.nodes.get("a");

    @Test
    void aVolumeIsNewOnlyUntilAnInstanceHasStartedOnIt() {
        String id = world.submit(database("db", 1));
        assertThat(world.observed.wanted()).flatMap(Generation::getNewVolumes).containsExactly("data");

        world.end(id);
        assertThat(world.observed.wanted()).flatMap(Generation::getNewVolumes).isEmpty();

        world.submit(database("db", 1).setVolumes(Map.of("data", "/data", "wal", "/wal")));
        assertThat(world.observed.wanted()).flatMap(Generation::getNewVolumes).containsExactly("wal");
    }

    @Test
    void aMissingVolumeIsShownAndItsInstanceStartsWhenItIsBack() {
        deployAndLoseTheVolume();

        assertThat(world.observed.environment().getHealth()).isEqualTo(Health.DOWN);
        assertThat(errorCodes()).containsExactly(ErrorCode.VOLUME_MISSING);
        assertThat(volumes()).containsExactly(data(VolumeState.MISSING));

        node.remount();
        world.runFor(Duration.ZERO);

        assertThat(world.observed.environment().getHealth()).isEqualTo(Health.HEALTHY);
        assertThat(errorCodes()).containsOnlyNulls();
        assertThat(volumes()).containsExactly(data(VolumeState.IN_USE));
    }

    @Test
    void theSetAsidePartOfAVmsDisksIsShownAlsoWhenNothingElseChanges() {
        world.deploy(service("guest", 1).setType(WorkloadType.VM));
        // Until the node's own first report is in.
        world.runFor(A_WHILE);

        for (long setAside : List.of(300L, 700L, 0L)) {
            world.heartbeat(
                    "a",
                    List.of(new VolumeReport(World.ENVIRONMENT, "guest", 0, Volumes.VM_DISK, false, 1000L, setAside)));
            world.runFor(Duration.ofSeconds(5));

            assertThat(volumes())
                    .containsExactly(
                            new VolumeStatus("guest", 0, Volumes.VM_DISK, "a", VolumeState.IN_USE, 1000L, setAside));
        }
    }

    @Test
    void aWorkerWithAnotherDataFolderMakesNoDiskAgain() {
        world.deploy(service("guest", 1).setType(WorkloadType.VM));

        SimulatedNode fresh = world.replaceDataFolder("a");
        world.runFor(A_WHILE);

        assertThat(fresh.volumes).isEmpty();
        assertThat(errorCodes()).containsExactly(ErrorCode.VOLUME_MISSING);
        fresh.volumes.add("guest/0/" + Volumes.VM_DISK);
        world.runFor(Duration.ZERO);
        assertThat(world.observed.environment().getHealth()).isEqualTo(Health.HEALTHY);
    }

    @Test
    void aDeploymentThatNeedsAMissingVolumeFailsBeforeItStopsAnything() {
        world.deploy(database("db", 1));
        node.unmount(DATA);

        DeploymentStatus failed = world.deploy(database("db", 2));

        assertThat(failed.getError().getCode()).isEqualTo(ErrorCode.VOLUME_MISSING);
        assertThat(failed.getRollback()).isEqualTo(RollbackOutcome.NOT_NEEDED);
        assertThat(world.starts).hasSize(1);
    }

    @Test
    void aRollbackEndsWithoutAMissingVolumeAndItsInstanceStillStartsWhenItIsBack() {
        world.deploy(database("db", 1));
        String id = world.submit(database("db", 2));
        world.runUntil(() -> node.processes().isEmpty());
        node.unmount(DATA);

        assertThat(world.end(id).getRollback()).isEqualTo(RollbackOutcome.INCOMPLETE);

        node.remount();
        world.runFor(Duration.ZERO);
        assertThat(world.observed.environment().getHealth()).isEqualTo(Health.HEALTHY);
    }

    @Test
    void anAbandonedVolumeIsMadeAgainOnce() {
        deployAndLoseTheVolume();

        assertThat(abandon("data").getRefusal()).isNull();
        world.runFor(Duration.ZERO);

        assertThat(world.observed.environment().getHealth()).isEqualTo(Health.HEALTHY);
        assertThat(volumes()).containsExactly(data(VolumeState.IN_USE));
        assertThat(world.observed.wanted()).flatMap(Generation::getNewVolumes).isEmpty();
    }

    @Test
    void onlyAMissingVolumeIsAbandonedAndNotDuringADeployment() {
        world.deploy(database("db", 1));
        assertThat(abandon("data").getRefusal().getMessage()).contains("is IN_USE");
        assertThat(abandon("logs").getRefusal().getKind()).isEqualTo(RefusalKind.NOT_FOUND);

        node.unmount(DATA);
        world.runFor(Duration.ZERO);
        world.submit(database("db", 1), service("web", 1));

        assertThat(abandon("data").getRefusal().getMessage()).contains("A deployment is running");
    }

    @Test
    void aNodeThatIsForgottenWithoutAbandonKeepsItsVolumesAndItsInstancesPlace() {
        world.deploy(database("db", 1));
        world.join("b", Map.of());
        world.declare("a", NodeState.LOST, true);

        world.forget("a", false);
        world.runFor(A_WHILE);

        assertThat(world.starts).hasSize(1);
        assertThat(volumes()).extracting(VolumeStatus::getNode).containsExactly("a");

        world.forget("a", true);
        world.runFor(A_WHILE);

        assertThat(world.processes("db")).hasSize(1);
        assertThat(volumes()).extracting(VolumeStatus::getNode).containsExactly("b");
    }

    @Test
    void aFaultWhileVolumesArePurgedDoesNotBringThePreviousVersionBack() {
        Workload.Builder agent = service("agent", 1).setEveryNode(true);
        world.deploy(database("db", 1), agent);
        String id = world.send(request(RequestKind.DEPLOY).setPlan(plan(agent)).setPurge(true));
        world.runUntil(() -> !world.deployment(id).getPurgedVolumes().isEmpty());
        node.away = true;

        SimulatedNode newcomer = world.join("b", Map.of());
        newcomer.failingStarts = 1;
        world.runFor(Duration.ofSeconds(5));
        assertThat(newcomer.failingStarts).isZero();
        node.away = false;

        assertThat(world.end(id).getState()).isEqualTo(DeploymentState.SUCCEEDED);
        world.runFor(A_WHILE);
        assertThat(world.processes("db")).isEmpty();
        assertThat(world.processes("agent")).hasSize(2);
    }

    @Test
    void everyDryRunAndTheOutcomeNameWhatAnEarlierVersionLeftBehind() {
        world.deploy(service("web", 1));
        world.deploy(service("web", 1), database("db", 1));
        world.runFor(Duration.ZERO);
        assertThat(world.deploy(service("web", 1)).getKeptVolumes()).containsExactly(data(VolumeState.KEPT));
        assertThat(volumes()).containsExactly(data(VolumeState.KEPT));
        int deployments = world.observed.deployments.size();

        for (Request.Builder request : List.of(
                request(RequestKind.DEPLOY).setPlan(plan(service("web", 1))),
                request(RequestKind.PREVIEW_ROLLBACK).setVersion(1L),
                request(RequestKind.PREVIEW_DELETE))) {
            Preview keeping = world.ask(request.setDryRun(true)).getPreview();
            Preview purging = world.ask(request.setPurge(true)).getPreview();

            assertThat(keeping.getPurgedVolumes()).isEmpty();
            assertThat(purging.getKeptVolumes()).isEmpty();
            assertThat(purging.getPurgedVolumes())
                    .isEqualTo(keeping.getKeptVolumes())
                    .containsExactly(data(VolumeState.KEPT));
        }
        assertThat(world.observed.deployments).hasSize(deployments);

        DeploymentStatus deleted = world.carryOut(request(RequestKind.DELETE).setPurge(true));
        assertThat(deleted.getPurgedVolumes()).containsExactly(data(VolumeState.KEPT));
        assertThat(volumes()).isEmpty();
    }

    @Test
    void aDryRunNamesTheVolumesOfTheReplicasThatGo() {
        world.deploy(database("db", 1).setReplicas(3));

        Preview preview = world.ask(request(RequestKind.DEPLOY)
                        .setPlan(plan(database("db", 1)))
                        .setPurge(true)
                        .setDryRun(true))
                .getPreview();

        assertThat(preview.getPurgedVolumes())
                .extracting(VolumeStatus::getReplica)
                .containsExactly(1, 2);
    }

    @Test
    void aPurgeLeavesAMissingVolumeListedAndDeletesItOnceItIsBack() {
        deployAndLoseTheVolume();

        assertThatAPurgeKeeps(data(VolumeState.MISSING));

        node.remount();
        world.runFor(Duration.ZERO);

        assertThat(purge().getPurgedVolumes()).containsExactly(data(VolumeState.KEPT));
        assertThat(node.volumes).isEmpty();
    }

    @Test
    void aMissingVolumeThatNoPlanNamesLeavesTheListWhenItIsAbandoned() {
        deployAndLoseTheVolume();
        purge();

        assertThat(abandon("data").getRefusal()).isNull();

        assertThat(volumes()).isEmpty();
        assertThat(world.deploy(database("db", 1)).getState()).isEqualTo(DeploymentState.SUCCEEDED);
    }

    @Test
    void aPurgeLeavesTheVolumeOfAForgottenNodeListedUntilThatIsAbandoned() {
        world.deploy(database("db", 1));
        world.runFor(Duration.ZERO);
        world.declare("a", NodeState.LOST, true);
        world.forget("a", false);

        assertThatAPurgeKeeps(data(VolumeState.KEPT));

        world.forget("a", true);
        world.runFor(Duration.ZERO);

        assertThat(volumes()).isEmpty();
    }

    private void assertThatAPurgeKeeps(VolumeStatus volume) {
        Preview preview = world.ask(
                        request(RequestKind.PREVIEW_DELETE).setPurge(true).setDryRun(true))
                .getPreview();
        DeploymentStatus deleted = purge();

        assertThat(deleted.getState()).isEqualTo(DeploymentState.SUCCEEDED);
        assertThat(deleted.getPurgedVolumes())
                .isEqualTo(preview.getPurgedVolumes())
                .isEmpty();
        assertThat(deleted.getKeptVolumes()).isEqualTo(preview.getKeptVolumes()).containsExactly(volume);
        assertThat(volumes()).containsExactly(volume);
    }

    private DeploymentStatus purge() {
        return world.carryOut(request(RequestKind.DELETE).setPurge(true));
    }

    private void deployAndLoseTheVolume() {
        world.deploy(database("db", 1));
        world.runFor(Duration.ZERO);
        node.unmount(DATA);
        node.crash(world.processes("db").get(0));
        world.runFor(A_WHILE);
    }

    private Verdict abandon(String name) {
        return world.ask(request(RequestKind.ABANDON_VOLUME)
                .setWorkloadName("db")
                .setReplica(0)
                .setVolumeName(name));
    }

    private List<VolumeStatus> volumes() {
        return world.observed.environment().getVolumes();
    }

    private List<ErrorCode> errorCodes() {
        return world.observed.environment().getInstances().stream()
                .map(InstanceStatus::getErrorCode)
                .toList();
    }

    private static VolumeStatus data(VolumeState state) {
        return new VolumeStatus("db", 0, "data", "a", state, SimulatedNode.VOLUME_BYTES, 0L);
    }
}
