package dev.slipway.system;

import static dev.slipway.system.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.AppReport;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Worker;
import dev.slipway.system.harness.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.springframework.util.FileSystemUtils;

/** Follows docs/how-to/back-up-and-restore.md, on a cluster that has chosen its assignments' partitions. */
@SystemTest
@Order(2)
class RestoreIT {

    private static final String PARTITIONS = "--slipway.topics.assignment-partitions=17";
    private static final String NO_CONTAINERS = "--slipway.node.allow-containers=false";
    private static final List<String> BACKED_UP = List.of("kafka", "registry");
    private static final List<String> REBUILT = List.of("gateway/views", "gateway/logs", "orchestrator");

    private final Path backup = Program.newFolder("backup");

    @Test
    void nodesGoBackToTheBackupAndNoneMistakesWhatItRunsForWhatIsDeployedAfterwards(Hub hub) throws IOException {
        try (Platform platform = Platform.start("restored", PARTITIONS, NO_CONTAINERS);
                Worker far = platform.join(PARTITIONS, NO_CONTAINERS)) {
            Environment shop = platform.environment("shop", hub);
            Environment blog = platform.environment("blog", hub);
            Workload db = shop.app("db").on(far);
            shop.deploy(db, shop.app("web", "backed up").on(far));
            blog.deploy(blog.app("web", "backed up").on(far));
            AppReport untouched = shop.ask("db");

            platform.stop();
            copy(platform.data(), backup);
            platform.start();

            Deployment forgotten = shop.deploy(
                    db, shop.app("web", "later").on(far), shop.app("search").on(far));
            blog.deploy(blog.app("web", "later").on(far));
            long number = generationOf(blog);

            far.stop();
            platform.stop();
            restore(platform.data());
            platform.start();

            Deployment afterwards = blog.submit(blog.app("web", "afterwards").on(far));
            await("it waits for its node").until(() -> afterwards.state().equals("RUNNING"));
            far.start();

            afterwards.succeeds();
            assertThat(generationOf(blog)).as("the number has been used twice").isEqualTo(number);
            assertThat(blog.ask("web").release()).isEqualTo("afterwards");
            await("the shop is as it was").untilAsserted(() -> {
                assertThat(shop.health()).isEqualTo("HEALTHY");
                assertThat(shop.ask("web").release()).isEqualTo("backed up");
                assertThat(shop.processes()).hasSize(2);
            });
            assertThat(shop.ask("db")).isEqualTo(untouched);
            assertThat(shop.outcome()).isEqualTo(new Environment.Outcome("DEPLOYED", 1));
            await("the later deployment is unknown")
                    .until(() -> shop.api().get(forgotten.path()).status() == 404);
        }
    }

    private void restore(Path data) throws IOException {
        for (String folder : Stream.concat(BACKED_UP.stream(), REBUILT.stream()).toList()) {
            assertThat(FileSystemUtils.deleteRecursively(data.resolve(folder))).isTrue();
        }
        copy(backup, data);
    }

    private static void copy(Path from, Path to) throws IOException {
        for (String folder : BACKED_UP) {
            FileSystemUtils.copyRecursively(from.resolve(folder), to.resolve(folder));
        }
    }

    private static long generationOf(Environment environment) {
        return environment.instances("web").get(0).path("generation").asLong();
    }
}
