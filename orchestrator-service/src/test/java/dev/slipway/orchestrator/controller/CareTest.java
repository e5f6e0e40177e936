package dev.slipway.orchestrator.controller;

import static dev.slipway.orchestrator.simulation.Workloads.database;
import static dev.slipway.orchestrator.simulation.Workloads.service;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.simulation.Workloads;
import dev.slipway.orchestrator.simulation.World;
import dev.slipway.schemas.node.Whereabouts;
import dev.slipway.schemas.plan.CheckKind;
import dev.slipway.schemas.plan.HealthCheck;
import dev.slipway.schemas.plan.Overlap;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.request.AuditEntry;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Health;
import dev.slipway.schemas.status.InstanceStatus;
import dev.slipway.schemas.status.TransferKind;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Scaling, healing and moving what is deployed. */
class CareTest {
    private final World world = new World(1);

    CareTest() {
        Stream.of("a", "b").forEach(id -> world.join(id, Map.of(), new Whereabouts(id, id, null, false)));
    }

    @Test
    void aScaleOutlastsANewBuildAndEndsWhenThePlansOwnReplicasChange() {
        world.deploy(service("web", 1));
        world.scale("web", 4);
        assertThat(world.starts).hasSize(4);

        world.deploy(service("web", 2));
        assertThat(world.processes("web")).hasSize(4);

        world.deploy(service("web", 2).setReplicas(2));
        assertThat(world.processes("web")).hasSize(2);
        assertThat(world.observed.environment().getScales()).isEmpty();
        assertThat(world.observed.audit)
                .extracting(AuditEntry::getAction)
                .containsExactly("deployment.deploy", "deployment.scale", "deployment.deploy", "deployment.deploy");
    }

    @Test
    void aScaleFromZeroLooksUpWhatWasDeployedMeanwhileAndRecordsItInAVersion() {
        world.deploy(service("web", 1));
        world.scale("web", 0);
        world.latestBuild = 2;
        world.deploy(service("web", 1).setArtifact(Workloads.artifact(Workloads.latest(), null)));

        assertThat(world.scale("web", 2).getVersion()).isEqualTo(3);
        world.latestBuild = 3;
        assertThat(world.scale("web", 3).getVersion()).isEqualTo(3);

        assertThat(world.processes("web"))
                .extracting(work -> work.sha256)
                .hasSize(3)
                .containsOnly(Workloads.digest(2));
    }

    @Test
    void aPinThatWasLeftBehindWhileScaledToZeroIsCheckedOnceSomethingRuns() {
        world.deploy(service("web", 1));
        world.scale("web", 0);
        Workload.Builder edited =
                service("web", 1).setArtifact(Workloads.artifact(Workloads.editedTo(2, Workloads.build(1)), null));
        world.deploy(edited);

        assertThat(world.deploy(edited.setReplicas(2)).getError().getCode()).isEqualTo(ErrorCode.CHECKSUM_MISMATCH);
    }

    @Test
    void replicasThatAllHangAreRestartedInTurnAndNotBeforeTheirTime() {
        world.deploy(service("web", 1)
                .setReplicas(3)
                .setHealth(HealthCheck.newBuilder()
                        .setKind(CheckKind.TCP)
                        .setPort("http")
                        .build()));
        world.processes("web").forEach(work -> world.nodes.get(work.key.node()).sicken(work));

        world.runFor(Duration.ofSeconds(110));
        assertThat(world.observed.environment().getInstances())
                .extracting(InstanceStatus::getRestarts)
                .containsExactly(0, 0, 0);

        world.runFor(Duration.ofMinutes(5));
        assertThat(world.observed.environment().getInstances())
                .extracting(InstanceStatus::getRestarts)
                .containsExactly(1, 1, 1);
        assertThat(world.observed.environment().getHealth()).isEqualTo(Health.HEALTHY);
    }

    @Test
    void aCopyLeavesTheReplicaUpForARunThatMountsItsVolume() {
        world.deploy(
                database("db", 1),
                Workloads.mounting("db", Workloads.scheduled("0 0 1 6 *", Overlap.SKIP, Workloads.job("backup", 1))));
        world.nodes.values().forEach(node -> node.runsHang = true);
        String run = world.run("backup");
        world.runFor(Duration.ofSeconds(1));
        String export = world.send(World.transfer(TransferKind.EXPORT, "db", 0, null));
        world.runFor(Duration.ofMinutes(10));
        assertThat(world.observed.environment().getHealth()).isEqualTo(Health.HEALTHY);

        world.send(World.request(RequestKind.CANCEL_RUN).setRunId(run));
        assertThat(world.end(export).getState()).isEqualTo(DeploymentState.SUCCEEDED);
    }

    @Test
    void aScheduledJobThatIsRenamedKeepsItsVolume() {
        world.deploy(Workloads.scheduled("* * * * *", Overlap.SKIP, Workloads.job("backup", 1))
                .setVolumes(Map.of("data", "/data")));
        world.runFor(Duration.ofMinutes(2));
        world.deploy(Workloads.scheduled("* * * * *", Overlap.SKIP, Workloads.job("nightly", 1))
                .setVolumes(Map.of("data", "/data"))
                .setRenamedFrom("backup"));
        world.runFor(Duration.ofMinutes(2));

        assertThat(volumesOnNodes()).containsExactly("nightly/0/data");
    }

    @Test
    void aScheduledJobsVolumeFollowsEachRenameBeforeItsNextRun() {
        world.deploy(yearly("backup"));
        world.run("backup");
        world.runFor(Duration.ofMinutes(1));

        world.deploy(yearly("nightly").setRenamedFrom("backup"));
        assertThat(volumesOnNodes()).containsExactly("nightly/0/data");
        world.deploy(yearly("weekly").setRenamedFrom("nightly"));
        assertThat(volumesOnNodes()).containsExactly("weekly/0/data");

        world.carryOut(World.request(RequestKind.DELETE).setPurge(true));
        assertThat(volumesOnNodes()).isEmpty();
    }

    @Test
    void aRenameShowsInTheDryRunAndAMisspeltOneIsRejected() {
        world.deploy(database("db", 1));
        Plan renamed = Workloads.plan(database("store", 1).setRenamedFrom("db"));

        assertThat(world.ask(World.request(RequestKind.DEPLOY).setPlan(renamed).setDryRun(true))
                        .getPreview()
                        .getWarnings())
                .containsExactly("store takes over the volumes of db.");
        assertThat(world.deploy(database("store", 1).setRenamedFrom("dbb"))
                        .getError()
                        .getMessage())
                .contains("those of db would be left behind");
        assertThat(world.processes("db")).hasSize(1);
    }

    @Test
    void aScalePastTheLimitIsRejected() {
        world.deploy(service("web", 1), service("api", 1));

        assertThat(world.scale("web", 5000).getState()).isEqualTo(DeploymentState.REJECTED);
    }

    @Test
    void aMoveThatFailsLeavesTheReplicaOnItsDataAndOneThatSucceedsLeavesNoCopy() {
        world.deploy(database("db", 1));
        String from = world.processes("db").get(0).key.node();
        String to = from.equals("a") ? "b" : "a";

        String cancelled = world.send(World.transfer(TransferKind.MOVE, "db", 0, to));
        world.runUntil(() -> world.deployment(cancelled).getTransfer().getSha256() != null);
        world.cancel(cancelled);
        assertThat(world.end(cancelled).getState()).isEqualTo(DeploymentState.CANCELLED);
        assertThat(world.processes("db"))
                .singleElement()
                .extracting(work -> work.key.node())
                .isEqualTo(from);

        assertThat(world.carryOut(World.transfer(TransferKind.MOVE, "db", 0, null))
                        .getState())
                .isEqualTo(DeploymentState.SUCCEEDED);
        assertThat(world.processes("db"))
                .singleElement()
                .extracting(work -> work.key.node())
                .isEqualTo(to);
        assertThat(world.nodes.get(from).volumes).isEmpty();
        assertThat(world.observed.environment().getVersion()).isOne();
    }

    private static Workload.Builder yearly(String name) {
        return Workloads.scheduled("0 0 1 7 *", Overlap.SKIP, Workloads.job(name, 1))
                .setVolumes(Map.of("data", "/data"));
    }

    private List<String> volumesOnNodes() {
        return world.nodes.values().stream()
                .flatMap(node -> node.volumes.stream())
                .toList();
    }
}
