package dev.slipway.system;

import static dev.slipway.system.harness.Builds.KIB;
import static dev.slipway.system.harness.Builds.MIB;
import static dev.slipway.system.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.Builds;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.HubFile;
import dev.slipway.system.harness.SampleApp;
import dev.slipway.system.harness.SystemTest;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** What a user sees while a deployment runs. */
@SystemTest
class WatchingIT {

    @Test
    void aDownloadThatTakesLongerThanTheStallTimeoutShowsItsProgressAndSucceeds(Environment shop, Hub hub) {
        HubFile file =
                hub.serve(Builds.zip("far", 2 * MIB)).throttledTo(256 * KIB).withoutRanges();

        Deployment deployment = shop.submit(shop.app("web", file).with("stallTimeout", "5s"));
        List<JsonNode> seen = deployment.watch();

        deployment.succeeds();
        assertThat(seen)
                .extracting(snapshot -> snapshot.path("revision").asLong())
                .isSorted();
        assertThat(seen)
                .extracting(snapshot -> snapshot.path("percent").asInt())
                .isSorted()
                .endsWith(100);
        List<JsonNode> progress = seen.stream()
                .flatMap(snapshot -> snapshot.path("instances").valueStream())
                .filter(instance -> instance.path("stage").asString().equals("DOWNLOADING"))
                .map(instance -> instance.path("progress"))
                .filter(sample -> sample.path("bytes").asLong(0) > 0)
                .toList();
        assertThat(progress.stream()
                        .map(sample -> sample.path("bytes").asLong())
                        .distinct())
                .hasSizeGreaterThan(3)
                .isSorted();
        assertThat(progress).allMatch(sample -> sample.path("totalBytes").asLong() == file.size());
        assertThat(progress).anyMatch(sample -> sample.path("etaSeconds").asLong(0) > 0);
        assertThat(shop.ask("web").release()).isEqualTo("far");
    }

    @Test
    void theEventsTellTheStagesInOrder(Environment shop) {
        Deployment deployment = shop.deploy(shop.app("web"));

        assertThat(shop.api().read(deployment.path() + "/events").path("items"))
                .extracting(event -> event.path("stage").asString())
                .containsSubsequence("DOWNLOADING", "UNPACKING", "STARTING", "HEALTH_CHECKING", "RUNNING");
    }

    @Test
    void aStreamFollowsTheDeploymentToItsEndAndCanBeResumed(Environment shop) {
        Api streaming = shop.api().withHeader("Accept", "text/event-stream");
        String events = shop.submit(shop.app("web")).path() + "/events";

        String live = streaming.get(events).expect(200).text();

        assertThat(live).containsSubsequence("DOWNLOADING", "HEALTH_CHECKING", "SUCCEEDED");
        List<String> ids = ids(live);
        assertThat(ids(streaming
                        .withHeader("Last-Event-ID", ids.get(2))
                        .get(events)
                        .text()))
                .isNotEmpty()
                .isEqualTo(ids.subList(3, ids.size()));
    }

    @Test
    void whatAWorkloadPrintsIsInTheLogsOfItsDeploymentAndItsEnvironment(Environment shop) {
        Deployment deployment = shop.deploy(shop.app("web"));

        await("the output arrives")
                .untilAsserted(() -> assertThat(List.of(deployment.path(), shop.path()))
                        .allSatisfy(path -> assertThat(
                                        shop.api().get(path + "/logs").text())
                                .contains(SampleApp.GREETING)));
    }

    private static List<String> ids(String stream) {
        return stream.lines()
                .filter(line -> line.startsWith("id:"))
                .map(line -> line.substring("id:".length()).strip())
                .toList();
    }
}
