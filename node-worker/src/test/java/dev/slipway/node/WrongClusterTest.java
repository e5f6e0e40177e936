package dev.slipway.node;

import static dev.slipway.node.Cluster.STOP_ON_EXIT;
import static dev.slipway.node.Fixtures.soon;
import static dev.slipway.node.Replica.idler;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.topic.ClusterFolder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.LivenessState;
import org.springframework.context.ConfigurableApplicationContext;

@Timeout(240)
class WrongClusterTest {

    @TempDir
    Path home;

    @Test
    void topicsThatWereMadeAnewStopNothingUntilTheNodeLeavesItsCluster() throws Exception {
        try (var cluster = new Cluster(home)) {
            Replica service = Replica.on(cluster, "edge");
            Path data = cluster.dataOf("edge");
            try {
                var whileRunning = new CompletableFuture<String>();
                List<ProcessHandle> processes;
                try (var unused = startWorker(cluster, whileRunning)) {
                    service.run(idler(""));
                    service.reaches(Stage.RUNNING);
                    processes = service.processes();

                    cluster.replaceAssignments();
                    // Past the worker's place in the old topic, so that no offset gives it away.
                    cluster.send(service.key(), null);
                    cluster.send(service.key(), null);

                    assertThat(whileRunning.get()).contains("expected the topic slipway.assignments");
                }
                assertThat(refusalAtTheStart(cluster)).contains("slipway leave-cluster " + data);

                // As 0.1.0 left it.
                Files.delete(data.resolve(ClusterFolder.FILE));
                cluster.replaceAssignments();
                assertThat(refusalAtTheStart(cluster)).contains("has been in use");
                assertThat(service.processes()).isNotEmpty().isEqualTo(processes);

                ClusterFolder.leave(data);
                try (var unused = cluster.startWorker("edge", STOP_ON_EXIT)) {
                    soon().until(() -> service.processes().isEmpty());
                }
            } finally {
                service.processes().forEach(process -> {
                    process.descendants().forEach(ProcessHandle::destroyForcibly);
                    process.destroyForcibly();
                });
            }
        }
    }

    private static String refusalAtTheStart(Cluster cluster) throws Exception {
        var refusal = new CompletableFuture<String>();
        try (var unused = startWorker(cluster, refusal)) {
            return refusal.get();
        }
    }

    private static ConfigurableApplicationContext startWorker(Cluster cluster, CompletableFuture<String> refusal) {
        return NodeApplication.builder()
                .registerShutdownHook(false)
                .listeners(event -> {
                    if (event instanceof AvailabilityChangeEvent<?> change
                            && change.getState() == LivenessState.BROKEN) {
                        refusal.complete(change.getSource().toString());
                    }
                })
                .run(cluster.arguments("edge", "allow-containers=false").toArray(String[]::new));
    }
}
