package dev.slipway.orchestrator.projection;

import static dev.slipway.orchestrator.simulation.Workloads.service;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.environment.Tables;
import dev.slipway.orchestrator.simulation.Decided;
import dev.slipway.orchestrator.simulation.World;
import dev.slipway.orchestrator.state.Digests;
import dev.slipway.orchestrator.store.Output;
import dev.slipway.schemas.plan.Update;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.view.View;
import dev.slipway.schemas.wire.AvroBytes;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PacingTest {

    private final World world = new World(1, "a", "b", "c");
    private final Set<String> changesOnTheTopic = new HashSet<>();
    private long changes;
    private DeploymentStatus lastWhole;

    @BeforeEach
    void follow() {
        world.meter = this::note;
    }

    @Test
    void aGatewayHasEverySnapshotThoughFewAreSentWhole() {
        world.deploy(oneByOne("web", 1, 40), oneByOne("web-2", 1, 9), oneByOne("gone", 1, 3));
        String id = world.submit(oneByOne("web", 2, 30), oneByOne("web-2", 2, 20));
        world.watcher = () -> requireWhatTheCoreHas(id);

        world.runUntil(() -> changes > 20);
        world.restartOrchestrator(Pacing.LONGEST_LAG.dividedBy(2));

        assertThat(world.end(id).getState()).isEqualTo(DeploymentState.SUCCEEDED);
    }

    @Test
    void theTopicsCatchUpWhenNothingMoreHappens() {
        world.deploy(oneByOne("web", 1, 40));
        String id = world.submit(oneByOne("web", 2, 40));
        world.runUntil(() -> world.deployment(id).getRevision() > lastWhole.getRevision());

        world.skip(Pacing.LONGEST_LAG);

        assertThat(lastWhole).isEqualTo(world.deployment(id));
        assertThat(changesOnTheTopic).isEmpty();
    }

    @Test
    void nothingIsLeftOfTheChangesOnceADeploymentHasEnded() {
        world.deploy(oneByOne("web", 1, 40));
        String id = world.submit(oneByOne("web", 2, 40));
        world.runUntil(() -> changesOnTheTopic.size() > 2);

        world.cancel(id);

        assertThat(world.end(id)).isEqualTo(lastWhole);
        assertThat(changesOnTheTopic).isEmpty();
        assertThat(world.state.keys()).noneMatch(key -> key.startsWith("pace/") || key.startsWith("page/"));
    }

    @Test
    void theBytesOfAnUpdateOneAtATimeGrowWithTheReplicas() {
        assertThat(bytesToUpdate(120)).isLessThan((long) (3.6 * bytesToUpdate(40)));
    }

    private void requireWhatTheCoreHas(String id) {
        assertThat(Digests.of(AvroBytes.encode(world.observed.view)))
                .isEqualTo(world.state
                        .get(Tables.HEADERS.key(World.ENVIRONMENT))
                        .orElseThrow()
                        .published());
        DeploymentStatus shown =
                DeploymentStatus.newBuilder(world.deployment(id)).setRevision(0).build();
        var stored =
                world.state.get(Tables.DEPLOYMENTS.key(World.ENVIRONMENT, id)).orElseThrow();
        assertThat(Digests.of(AvroBytes.encode(shown))).isEqualTo(stored.feed().published());
        assertThat(world.deployment(id).getRevision()).isEqualTo(stored.status().revision());
    }

    private void note(Decided decision) {
        for (Output output : decision.outputs()) {
            if (output.topic() == Topics.VIEWS && output.key().startsWith("changes/")) {
                if (output.value() == null) {
                    changesOnTheTopic.remove(output.key());
                } else {
                    changesOnTheTopic.add(output.key());
                    changes++;
                }
            } else if (output.value() instanceof View view && view.getDeployment() != null) {
                lastWhole = view.getDeployment().getStatus();
            }
        }
    }

    private static long bytesToUpdate(int replicas) {
        var world = new World(1, "a", "b", "c");
        world.deploy(oneByOne("web", 1, replicas));
        var bytes = new AtomicLong();
        world.meter = decision -> decision.outputs().stream()
                .filter(output -> output.value() != null)
                .forEach(output -> bytes.addAndGet(AvroBytes.encode(output.value()).length));
        world.deploy(oneByOne("web", 2, replicas));
        return bytes.get();
    }

    private static Workload.Builder oneByOne(String name, int build, int replicas) {
        return service(name, build)
                .setReplicas(replicas)
                .setUpdate(Update.newBuilder()
                        .setBatch(1)
                        .setSettleMillis(0)
                        .setGraceMillis(0)
                        .build());
    }
}
