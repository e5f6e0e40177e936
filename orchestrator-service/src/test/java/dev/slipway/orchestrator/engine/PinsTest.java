package dev.slipway.orchestrator.engine;

import static dev.slipway.orchestrator.simulation.Workloads.artifact;
import static dev.slipway.orchestrator.simulation.Workloads.build;
import static dev.slipway.orchestrator.simulation.Workloads.commit;
import static dev.slipway.orchestrator.simulation.Workloads.digest;
import static dev.slipway.orchestrator.simulation.Workloads.editedTo;
import static dev.slipway.orchestrator.simulation.Workloads.service;
import static dev.slipway.orchestrator.simulation.World.request;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.simulation.NodeLocations;
import dev.slipway.orchestrator.simulation.World;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.Build;
import dev.slipway.schemas.plan.Git;
import dev.slipway.schemas.plan.PinState;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.request.Announcement;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.ErrorCode;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PinsTest {

    private final World world = new World(1, "a", "b");

    @Test
    void aNewUrlWithTheOldDigestFailsAndLeavesWhatRuns() {
        world.deploy(web(build(1)));

        assertThat(world.deploy(web(editedTo(2, build(1)))).getError().getCode())
                .isEqualTo(ErrorCode.CHECKSUM_MISMATCH);
        assertThat(world.starts).hasSize(2);
        assertThat(stored()).isEqualTo(build(1));
    }

    @Test
    void soDoesAnAnnouncementOfOne() {
        world.deploy(web(build(1)));

        var announcement = new Announcement("app", editedTo(2, build(1)), null, null, null);

        assertThat(world.carryOut(request(RequestKind.ANNOUNCE).setAnnouncement(announcement))
                        .getError()
                        .getCode())
                .isEqualTo(ErrorCode.CHECKSUM_MISMATCH);
    }

    @Test
    void aNewUrlOfTheSameContentIsCheckedByOneNodeAndRestartsNothing() {
        world.deploy(web(build(1)));
        Source moved =
                Source.newBuilder(build(1)).setLocation("http://elsewhere/app").build();

        assertThat(statesSentFor(web(moved))).containsExactly(PinState.STALE_DIGEST);
        assertThat(world.starts).hasSize(2);
        assertThat(stored()).isEqualTo(moved);
    }

    @Test
    void aPinIsConfirmedOnlyOnceTheEnvironmentHasHadItsContent() {
        assertThat(statesSentFor(web(build(1)))).containsOnly(PinState.UNCONFIRMED);
        assertThat(statesSentFor(web(build(1)).setEnv(Map.of("MODE", "new")))).containsOnly(PinState.CONFIRMED);
        assertThat(statesSentFor(web(build(2)))).containsOnly(PinState.UNCONFIRMED);

        assertThat(statesSentFor(world.send(request(RequestKind.ROLLBACK).setVersion(1L))))
                .containsOnly(PinState.CONFIRMED);
    }

    @Test
    void aVersionThatNoNodeHasPreparedConfirmsNothing() {
        world.deploy(web(build(1)).setEveryNode(true).setNodeLabels(Map.of("site", "none")));

        assertThat(stored().getPinState()).isEqualTo(PinState.UNCONFIRMED);
        assertThat(statesSentFor(web(build(1)))).containsOnly(PinState.UNCONFIRMED);
    }

    @Test
    void aLinkedNodeConfirmsOnlyWhatItHasUploaded() {
        world.join("far", Map.of(), NodeLocations.linked("far"));

        world.deploy(web(build(1)).setNode("far"));
        assertThat(stored().getPinState()).isEqualTo(PinState.UNCONFIRMED);

        world.deploy(web(git("main", "dist", null, null)).setNode("far"));
        assertThat(stored().getPinState()).isEqualTo(PinState.CONFIRMED);
    }

    @Test
    void workloadsThatNameOneBuildAreAllGivenItAsConfirmed() {
        Artifact shared = artifact(git("main", "dist", null, null), null);
        String id = world.submit(
                service("api", 1).setNode("a").setArtifact(shared),
                service("worker", 1).setNode("b").setArtifact(shared));

        world.runUntil(() -> world.observed.wanted().size() == 2);

        assertThat(world.observed.wanted())
                .extracting(
                        generation -> generation.getDefinition().getArtifact().getSource())
                .last()
                .extracting(Source::getSha256, Source::getPinState)
                .containsExactly(digest(1), PinState.CONFIRMED);
        assertThat(world.end(id).getState()).isEqualTo(DeploymentState.SUCCEEDED);
    }

    @Test
    void anUploadIsNotBuiltAgain() {
        Source upload = Source.newBuilder()
                .setKind(SourceKind.BUILD)
                .setLocation("sha256:" + digest(9))
                .setBuild(Build.newBuilder().setDockerfile("Dockerfile").build())
                .build();
        world.deploy(web(upload));
        world.latestBuild = 2;

        assertThat(statesSentFor(web(upload))).isEmpty();
        assertThat(stored().getSha256()).isEqualTo(digest(1));
    }

    @Test
    void nodesWaitOnlyForThoseThatFetchAnUnconfirmedPinFromTheSameSource() {
        Source elsewhere =
                Source.newBuilder(build(1)).setLocation("http://elsewhere/app").build();

        world.submit(
                service("api", 1).setNode("b").setArtifact(artifact(elsewhere, null)),
                service("web", 1).setNode("a"),
                service("worker", 1).setNode("b"));

        assertThat(world.observed.wanted())
                .extracting(Generation::getPeers)
                .containsExactly(List.of(), List.of(), List.of("http://a"));
    }

    @Test
    void aNewRefMustStillStandForTheOldRevision() {
        world.deploy(web(git("main", "dist", null, null)));
        world.latestBuild = 2;

        assertThat(world.deploy(web(git("next", "dist", commit(1), null)))
                        .getError()
                        .getCode())
                .isEqualTo(ErrorCode.CHECKSUM_MISMATCH);
    }

    @Test
    void aNewOutputIsCheckedAtTheOldRevisionWhereverTheRefIsNow() {
        world.deploy(web(git("main", "dist", null, null)));

        assertThat(statesSentFor(web(git("main", "site", commit(1), digest(1)))))
                .containsExactly(PinState.STALE_DIGEST);
    }

    @Test
    void anImagesDigestMayMoveIntoItsNameButANewTagIsChecked() {
        world.deploy(web(image("shop:1")));

        assertThat(statesSentFor(web(image("shop:1@sha256:" + digest(1))))).isEmpty();
        assertThat(statesSentFor(web(image("shop:2@sha256:" + digest(1))))).containsExactly(PinState.STALE_DIGEST);
    }

    private List<PinState> statesSentFor(Workload.Builder workload) {
        return statesSentFor(world.submit(workload));
    }

    /** Of the generations that a deployment begins with. It must succeed. */
    private List<PinState> statesSentFor(String id) {
        List<PinState> states = world.observed.wanted().stream()
                .filter(generation -> id.equals(generation.getDeploymentId()))
                .map(Generation::getDefinition)
                .map(definition -> definition.getArtifact().getSource().getPinState())
                .toList();
        assertThat(world.end(id).getState()).isEqualTo(DeploymentState.SUCCEEDED);
        return states;
    }

    private Source stored() {
        return world.observed.current().getWorkloads().get(0).getArtifact().getSource();
    }

    private static Workload.Builder web(Source source) {
        return service("web", 1).setReplicas(2).setArtifact(artifact(source, "app"));
    }

    private static Source git(String ref, String output, String revision, String sha256) {
        return Source.newBuilder()
                .setKind(SourceKind.GIT)
                .setLocation("https://git.example/shop")
                .setGit(new Git(ref, List.of(), output))
                .setRevision(revision)
                .setSha256(sha256)
                .build();
    }

    private static Source image(String name) {
        return Source.newBuilder()
                .setKind(SourceKind.IMAGE)
                .setLocation(name)
                .setSha256(digest(1))
                .build();
    }
}
