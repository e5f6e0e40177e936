package dev.slipway.system;

import static dev.slipway.system.harness.Builds.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.AppReport;
import dev.slipway.system.harness.Builds;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.HubFile;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Worker;
import dev.slipway.system.harness.Workload;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** More workers, each a process of its own. */
@SystemTest
@Order(2)
class WorkersIT {

    @Test
    void theNodesOfADeploymentReadTheHubAboutOnce(Platform platform, Environment shop, Hub hub) {
        try (Worker east = platform.join();
                Worker west = platform.join()) {
            HubFile file = hub.serve(Builds.zip("shared", 24 * MIB)).throttledTo(MIB);

            shop.deploy(
                    shop.app("here", file),
                    shop.app("east", file).on(east),
                    shop.app("west", file).on(west));

            assertThat(List.of("here", "east", "west"))
                    .allMatch(workload -> shop.ask(workload).release().equals("shared"));
            assertThat(file.timesServed()).isLessThan(1.25);
        }
    }

    @Test
    void aKilledWorkerAdoptsItsProcessesAndResumesItsDownload(Platform platform, Environment shop, Hub hub) {
        try (Worker worker = platform.join()) {
            Workload web = shop.app("web").on(worker);
            shop.deploy(web);
            AppReport before = shop.ask("web");
            HubFile file = hub.serve(Builds.zip("resumed", 24 * MIB)).throttledTo(MIB / 2);
            Deployment addition = shop.submit(web, shop.app("search", file).on(worker));
            file.awaitServed(14 * MIB);

            worker.kill();
            worker.start();

            addition.succeeds();
            assertThat(shop.ask("web")).isEqualTo(before);
            assertThat(shop.ask("search").release()).isEqualTo("resumed");
            assertThat(file.timesServed()).isLessThan(1.3);
        }
    }

    @Test
    void aWorkerOffersWhatItsOptionsSayAndLeavesItsWorkloadsRunningWhenItStops(Platform platform, Environment shop) {
        try (Worker worker =
                platform.join("--label", "example.com/rack=" + shop.name(), "--cpu", "1.5", "--memory", "1Gi")) {
            JsonNode capacity = platform.api().read("/v1/nodes/" + worker.id()).path("capacity");
            assertThat(capacity.path("cpu").asDouble()).isEqualTo(1.5);
            assertThat(capacity.path("memory").asLong()).isEqualTo(1024L * MIB);
            shop.deploy(shop.app("web").anywhere().with("nodeLabels", Map.of("example.com/rack", shop.name())));
            assertThat(shop.instances("web"))
                    .extracting(instance -> instance.path("node").asString())
                    .containsExactly(worker.id());
            AppReport before = shop.ask("web");

            worker.stop();

            assertThat(shop.ask("web")).isEqualTo(before);
        }
    }

    @Test
    void anArtifactLargerThanTheWorkersHeapIsDeployed(Platform platform, Environment shop, Hub hub) {
        try (Worker worker = platform.joinWithJavaOptions("-Xmx96m")) {
            shop.deploy(
                    shop.app("web", hub.serve(Builds.zip("large", 128 * MIB))).on(worker));

            assertThat(shop.ask("web").release()).isEqualTo("large");
        }
    }
}
