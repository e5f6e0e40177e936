package dev.slipway.node;

import static dev.slipway.node.Fixtures.soon;
import static dev.slipway.node.Replica.idler;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.node.LogBatchKind;
import dev.slipway.schemas.node.LogOrigin;
import dev.slipway.schemas.plan.CheckKind;
import dev.slipway.schemas.plan.HealthCheck;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.status.StageEvent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Health checks that run a command. */
class ChecksTest extends WorkerCase {

    private final Replica web = Replica.on(cluster, "main");

    @Test
    void aCommandHasTheWorkloadsFolderAndVariablesAndWhatItPrintsIsMaskedInTheLogs() throws IOException {
        Files.writeString(secret(cluster.dataOf("main"), web), "private");
        web.run(idler("touch well")
                .setSecrets(Map.of("KEY", "db"))
                .setEnv(Map.of("a.b", "c"))
                .setHealth(command("test -e well || { echo no login with $KEY for ${SLIPWAY_WORKLOAD}.; exit 3; }")
                        .build()));
        web.runsAfter(0);

        Files.delete(web.folder(1).resolve("work/well"));

        assertThat(web.says(event -> event.getEstablished() && !event.getHealthy())
                        .getMessage())
                .isEqualTo("expected its check's command to exit with 0 and found the exit code 3");
        soon().untilAsserted(() -> assertThat(web.lines(LogBatchKind.LINES, LogOrigin.NODE))
                .contains("Its check got: no login with ***** for web."));
    }

    @Test
    void aCommandThatHangsIsKilledWithItsChildren() {
        String marker = "sleep 600." + Fixtures.freePort();
        web.run(idler("")
                .setHealth(command(marker + " & " + marker)
                        .setTimeoutMillis(200L)
                        .setStartTimeoutMillis(500)
                        .build()));

        assertThat(web.reaches(Stage.FAILED).getError().getMessage()).contains("no answer within 200 ms");
        soon().until(() -> Fixtures.processesWith(marker.replace(' ', '\0')).isEmpty());
    }

    @Test
    void anAdoptedServiceWhoseCheckCannotBeMadeRunsOnAndRecovers() throws IOException {
        Replica adopted = Replica.on(cluster, "adopter");
        StageEvent before;
        try (var unused = cluster.startWorker("adopter")) {
            Files.writeString(secret(cluster.dataOf("adopter"), adopted), "private");
            adopted.run(idler("")
                    .setSecrets(Map.of("KEY", "db"))
                    .setHealth(command("test $KEY = private").build()));
            before = adopted.runsAfter(0);
        }
        Files.delete(secret(cluster.dataOf("adopter"), adopted));

        try (var unused = cluster.startWorker("adopter", Cluster.STOP_ON_EXIT)) {
            adopted.says(event -> String.valueOf(event.getMessage()).contains("cannot be made"));
            Files.writeString(secret(cluster.dataOf("adopter"), adopted), "private");

            assertThat(adopted.says(event -> event.getIncarnation() > before.getIncarnation() && event.getHealthy())
                            .getRestarts())
                    .isZero();
        }
    }

    private static Path secret(Path data, Replica replica) throws IOException {
        return Files.createDirectories(data.resolve("secrets/" + replica.key().environment()))
                .resolve("db");
    }

    private static HealthCheck.Builder command(String script) {
        return HealthCheck.newBuilder()
                .setKind(CheckKind.COMMAND)
                .setCommand(List.of("sh", "-c", script))
                .setMinUptimeMillis(0)
                .setIntervalMillis(100L)
                .setTimeoutMillis(30_000L);
    }
}
