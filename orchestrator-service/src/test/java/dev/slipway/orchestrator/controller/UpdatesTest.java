package dev.slipway.orchestrator.controller;

import static dev.slipway.orchestrator.simulation.Workloads.CRASH;
import static dev.slipway.orchestrator.simulation.Workloads.artifact;
import static dev.slipway.orchestrator.simulation.Workloads.database;
import static dev.slipway.orchestrator.simulation.Workloads.digest;
import static dev.slipway.orchestrator.simulation.Workloads.job;
import static dev.slipway.orchestrator.simulation.Workloads.latest;
import static dev.slipway.orchestrator.simulation.Workloads.onPort;
import static dev.slipway.orchestrator.simulation.Workloads.plan;
import static dev.slipway.orchestrator.simulation.Workloads.service;
import static dev.slipway.orchestrator.simulation.World.request;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.simulation.SimulatedNode.Work;
import dev.slipway.orchestrator.simulation.World;
import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.plan.Update;
import dev.slipway.schemas.plan.WorkloadType;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.InstanceStatus;
import dev.slipway.schemas.status.Role;
import dev.slipway.schemas.status.RollbackOutcome;
import dev.slipway.schemas.status.Stage;
import java.time.Duration;
import java.util.IntSummaryStatistics;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UpdatesTest {

    private final World world = new World(1, "a");

    @Test
    void anUnchangedWorkloadIsLeftRunning() {
        world.deploy(service("web", 1), service("api", 1));
        List<Work> web = world.processes("web");

        DeploymentStatus second = world.deploy(service("web", 1), service("api", 2));

        assertThat(world.processes("web")).isEqualTo(web);
        assertThat(second.getInstances()).extracting(InstanceStatus::getRole).containsExactly(Role.NEW, Role.KEPT);
        assertThat(world.deploy(service("api", 2), service("web", 1)).getVersion())
                .isEqualTo(2);
    }

    @Test
    void scalingTouchesOnlyTheReplicasThatComeOrGo() {
        world.deploy(service("web", 1));
        world.deploy(service("web", 1).setReplicas(3));
        world.deploy(service("web", 1).setReplicas(2));

        assertThat(world.processes("web"))
                .isEqualTo(world.starts.stream()
                        .filter(work -> work.key.replica() < 2)
                        .toList())
                .hasSize(2);
    }

    @Test
    void nothingOldStopsUntilEveryArtifactIsInPlace() {
        world.deploy(onPort(80, service("web", 1)), service("old", 1));
        world.nodes.get("a").slowDigest = digest(3);

        String id = world.submit(onPort(80, service("web", 2)), service("api", 3));
        world.runFor(Duration.ofHours(3));

        assertThat(world.deployment(id).getState()).isEqualTo(DeploymentState.RUNNING);
        assertThat(world.starts).hasSize(2).allMatch(work -> work.stage == Stage.RUNNING);
        world.nodes.get("a").slowDigest = null;
        assertThat(world.end(id).getState()).isEqualTo(DeploymentState.SUCCEEDED);
    }

    @ParameterizedTest
    @CsvSource({"3,,4", "8,,10", "8,3,11"})
    void aRollingUpdateNeverServesWithFewerAndAddsOnlyABatch(int replicas, Integer batch, int most) {
        world.deploy(service("web", 1).setReplicas(replicas));
        var serving = new IntSummaryStatistics();
        var processes = new IntSummaryStatistics();
        world.watcher = () -> {
            serving.accept((int) world.observed.environment().getInstances().stream()
                    .filter(InstanceStatus::getServing)
                    .count());
            processes.accept(world.processes("web").size());
        };

        world.deploy(service("web", 2)
                .setReplicas(replicas)
                .setUpdate(new Update(batch, 2000L, 0L, 30_000L, null, List.of(), 0, 0)));

        assertThat(serving.getMin()).isEqualTo(replicas);
        assertThat(processes.getMax()).isEqualTo(most);
    }

    @Test
    void replicasWithVolumesAreDownOneAtATime() {
        world.deploy(database("db", 1).setReplicas(3));
        var up = new IntSummaryStatistics();
        world.watcher = () -> up.accept((int) world.processes("db").stream()
                .filter(work -> work.stage == Stage.RUNNING)
                .count());

        world.deploy(database("db", 2).setReplicas(3));

        assertThat(up.getMin()).isEqualTo(2);
    }

    @Test
    void anAddressIsWithdrawnAGracePeriodBeforeItsInstanceStops() {
        world.deploy(service("web", 1));
        world.send(request(RequestKind.DELETE));

        world.runFor(Duration.ofMillis(1999));
        assertThat(world.observed.environment().getInstances())
                .singleElement()
                .matches(instance -> instance.getStage() == Stage.RUNNING && !instance.getServing());
        world.runFor(Duration.ofMillis(1));
        assertThat(world.processes("web")).isEmpty();
    }

    @Test
    void aPublishedPortPassesFromARemovedWorkloadToANewOne() {
        world.deploy(onPort(80, service("old", 1)));

        assertThat(world.deploy(onPort(80, service("new", 1))).getState()).isEqualTo(DeploymentState.SUCCEEDED);
    }

    @Test
    void aFailureThatStoppedNothingNeedsNoRollback() {
        world.deploy(service("web", 1));

        DeploymentStatus failed = world.deploy(service("web", 2).setCommand(CRASH));

        assertThat(failed.getError().getCode()).isEqualTo(ErrorCode.EXITED);
        assertThat(failed.getRollback()).isEqualTo(RollbackOutcome.NOT_NEEDED);
        assertThat(failed.getInstances()).extracting(InstanceStatus::getStage).containsExactly(Stage.FAILED);
        assertThat(world.processes("web")).containsExactly(world.starts.get(0));
    }

    @Test
    void aStoppedVersionIsPutBackFromAnArtifactThatWasKept() {
        world.deploy(onPort(80, service("web", 1)));
        String id = world.submit(onPort(80, service("web", 2)).setCommand(CRASH));

        world.runUntil(() -> world.starts.size() == 2);
        assertThat(world.observed.assignments.values())
                .flatExtracting(Assignment::getKeep)
                .containsExactly(digest(1));

        assertThat(world.end(id).getRollback()).isEqualTo(RollbackOutcome.RESTORED);
        assertThat(world.processes("web")).singleElement().matches(work -> work.sha256.equals(digest(1)));
        assertThat(world.observed.assignments.values())
                .flatExtracting(Assignment::getKeep)
                .isEmpty();
    }

    @Test
    void aRollbackIsTriedOnce() {
        world.deploy(onPort(80, service("web", 1)));
        world.nodes.get("a").failingStarts = 2;

        assertThat(world.deploy(onPort(80, service("web", 2))).getRollback()).isEqualTo(RollbackOutcome.INCOMPLETE);
        world.runFor(Duration.ofDays(1));

        assertThat(world.processes("web")).isEmpty();
        assertThat(world.deploy(onPort(80, service("web", 1))).getState()).isEqualTo(DeploymentState.SUCCEEDED);
        assertThat(world.processes("web")).hasSize(1);
    }

    @Test
    void dependenciesStartFirstAndAJobRunsOnlyWhenItIsNewOrChanged() {
        var migrate = job("migrate", 1).setDependsOn(List.of("db"));
        world.deploy(service("web", 1).setDependsOn(List.of("db", "migrate")), migrate, database("db", 1));
        world.deploy(service("web", 2).setDependsOn(List.of("db", "migrate")), migrate, database("db", 1));
        world.deploy(
                service("web", 3).setCommand(CRASH).setDependsOn(List.of("db", "migrate")),
                job("migrate", 2),
                database("db", 1));

        assertThat(world.starts)
                .extracting(work -> work.key.workload())
                .containsExactly("db", "migrate", "web", "web", "migrate", "web");
    }

    @Test
    void aDependentFollowsANewAddressAndTheOldOneServesUntilThen() {
        world.deploy(service("db", 1), service("web", 1).setDependsOn(List.of("db")));
        world.watcher = () -> assertThat(world.processes("web"))
                .allSatisfy(web -> assertThat(world.processes("db"))
                        .anyMatch(db -> db.addresses.equals(
                                web.generation.getUpstreams().get("db"))));

        world.deploy(service("db", 2), service("web", 1).setDependsOn(List.of("db")));

        assertThat(world.starts).extracting(work -> work.key.workload()).containsExactly("db", "web", "db", "web");
    }

    @Test
    void aVmWaitsForItsDependencyAndIsNotRebootedForAnAddressThatItIsNeverTold() {
        var guest = service("guest", 1).setType(WorkloadType.VM).setDependsOn(List.of("db"));
        world.deploy(guest, service("db", 1));
        world.deploy(guest, service("db", 2));

        assertThat(world.starts).extracting(work -> work.key.workload()).containsExactly("db", "guest", "db");
    }

    @Test
    void aVmIsGivenThePublishedPortsOfItsDependencyAndIsRebootedOnlyWhenThoseChange() {
        var guest = service("guest", 1).setType(WorkloadType.VM).setDependsOn(List.of("db"));
        world.deploy(guest, service("db", 1));
        world.deploy(guest, onPort(5432, service("db", 1)));
        world.deploy(guest, onPort(5432, service("db", 2)));
        world.deploy(guest, onPort(5433, service("db", 2)));

        assertThat(world.starts)
                .filteredOn(work -> work.key.workload().equals("guest"))
                .extracting(work -> work.generation.getUpstreams().get("db").values().stream()
                        .map(address -> address.replaceFirst(".*:", ""))
                        .toList())
                .containsExactly(List.of(), List.of("5432"), List.of("5433"));
    }

    @Test
    void aDependencyWithAVolumeKeepsItsAddressAndItsDependentsRunOn() {
        world.deploy(database("db", 1), service("web", 1).setDependsOn(List.of("db")));
        world.deploy(database("db", 2), service("web", 1).setDependsOn(List.of("db")));

        assertThat(world.starts).extracting(work -> work.key.workload()).containsExactly("db", "web", "db");
    }

    @Test
    void anUnpinnedSourceIsLookedUpOnceAndOnlyNewContentIsAChange() {
        var web = service("web", 1).setArtifact(artifact(latest(), null)).setReplicas(3);
        world.deploy(web);
        assertThat(world.deploy(web).getVersion()).isEqualTo(1);
        assertThat(world.starts).hasSize(3);

        world.latestBuild = 2;
        String id = world.submit(web);
        world.runUntil(() -> world.observed.wanted().size() == 6);
        world.latestBuild = 3;

        assertThat(world.end(id).getVersion()).isEqualTo(2);
        assertThat(world.processes("web"))
                .extracting(work -> work.sha256)
                .containsExactly(digest(2), digest(2), digest(2));
    }

    @Test
    void aWorkloadWithVolumesKeepsItsPinUnlessRefreshed() {
        var db = database("db", 1).setArtifact(artifact(latest(), null));
        world.deploy(db);
        world.latestBuild = 2;

        assertThat(world.deploy(db).getVersion()).isEqualTo(1);
        assertThat(world.carryOut(request(RequestKind.DEPLOY).setPlan(plan(db)).setRefresh(true))
                        .getVersion())
                .isEqualTo(2);
    }

    @Test
    void aRestartReplacesInstancesWithoutANewVersion() {
        world.deploy(service("web", 1).setReplicas(2), service("api", 1));

        assertThat(world.carryOut(request(RequestKind.RESTART).setWorkloadName("web"))
                        .getVersion())
                .isEqualTo(1);
        assertThat(world.starts.subList(3, world.starts.size()))
                .containsExactlyInAnyOrderElementsOf(world.processes("web"))
                .hasSize(2);
    }

    @Test
    void volumesOutliveDeletionUntilTheyArePurged() {
        world.deploy(database("db", 1));
        world.carryOut(request(RequestKind.DELETE));
        assertThat(world.nodes.get("a").volumes).containsExactly("db/0/data");

        world.carryOut(request(RequestKind.DELETE).setPurge(true));
        assertThat(world.nodes.get("a").volumes).isEmpty();
    }

    @Test
    void aDeploymentThatFailsPurgesNothing() {
        world.deploy(database("db", 1));

        world.carryOut(request(RequestKind.DEPLOY)
                .setPlan(plan(service("web", 1).setCommand(CRASH)))
                .setPurge(true));

        assertThat(world.nodes.get("a").volumes).containsExactly("db/0/data");
    }
}
