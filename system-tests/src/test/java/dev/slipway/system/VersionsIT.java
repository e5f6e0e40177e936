package dev.slipway.system;

import static dev.slipway.system.harness.Builds.MIB;
import static dev.slipway.system.harness.Workload.crashing;
import static dev.slipway.system.harness.Workload.plan;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.AppReport;
import dev.slipway.system.harness.Builds;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Environment.Outcome;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.HubFile;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Workload;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Going from one version of an environment to another. */
@SystemTest
class VersionsIT {

    @Test
    void aDryRunForetellsWhatADeploymentTouches(Environment shop) {
        Workload kept = shop.app("kept");
        shop.deploy(kept, shop.app("edited", "1"), shop.app("dropped"));
        AppReport before = shop.ask("kept");
        Workload[] next = {kept, shop.app("edited", "2"), shop.app("fresh")};

        JsonNode preview = shop.api()
                .post(shop.path() + "/deployments?dryRun=true", plan(next))
                .expect(200)
                .json();

        Map.of("unchanged", "kept", "changed", "edited", "removed", "dropped", "added", "fresh")
                .forEach((list, workload) -> assertThat(preview.path(list))
                        .extracting(JsonNode::asString)
                        .containsExactly(workload));
        assertThat(shop.outcome().version()).isEqualTo(1);

        shop.deploy(next);

        assertThat(shop.ask("kept")).isEqualTo(before);
        assertThat(shop.ask("edited").release()).isEqualTo("2");
        assertThat(shop.addresses("fresh")).hasSize(1);
        assertThat(shop.instances("dropped")).isEmpty();
    }

    @Test
    void theOldVersionServesUntilTheNewIsDownloadedAndComesBackWhenThatFails(Environment shop, Hub hub) {
        Map<String, Object> fixedPort = Map.of("http", Map.of("published", Program.freePort()));
        shop.deploy(shop.app("web", "good").with("ports", fixedPort));
        String address = shop.address("web");
        AppReport before = AppReport.from(address);
        HubFile file = hub.serve(Builds.zip("bad", MIB)).silentAfter(MIB / 2);

        Deployment update =
                shop.submit(crashing("web").with("artifact", file.artifact()).with("ports", fixedPort));
        file.awaitServed(MIB / 2);
        assertThat(AppReport.from(address)).isEqualTo(before);
        file.resume();

        update.failsWith("EXITED");
        assertThat(update.read().path("rollback").asString()).isEqualTo("RESTORED");
        assertThat(AppReport.from(address).release()).isEqualTo("good");
        assertThat(shop.outcome()).isEqualTo(new Outcome("DEPLOY_FAILURE", 1));
        assertThat(shop.health()).isEqualTo("HEALTHY");
    }

    @Test
    void aRollbackIsANewVersionWithTheOldArtifact(Environment shop) {
        shop.deploy(shop.app("web", "spring"));
        shop.deploy(shop.app("web", "summer"));

        shop.accepted(shop.api().post(shop.path() + "/rollback", Map.of("version", 1)))
                .succeeds();

        assertThat(shop.ask("web").release()).isEqualTo("spring");
        assertThat(shop.api().read(shop.path() + "/versions").path("items"))
                .extracting(version -> version.path("version").asInt())
                .containsExactlyInAnyOrder(1, 2, 3);
    }

    @Test
    void anAnnouncedBuildIsDeployedOnceAndAnOlderOneNever(Environment shop) {
        shop.deploy(shop.app("web").withArtifact("follow", shop.name()));

        JsonNode started = announce(shop, 40);

        assertThat(started).hasSize(1);
        new Deployment(shop.api(), started.path(0).path("id").asString()).succeeds();
        assertThat(announce(shop, 40)).isEmpty();
        assertThat(announce(shop, 39)).isEmpty();
        assertThat(shop.ask("web").release()).isEqualTo("build-40");
        assertThat(shop.outcome()).isEqualTo(new Outcome("DEPLOYED", 2));
    }

    private static JsonNode announce(Environment shop, int sequence) {
        HubFile file = shop.hub().serve(Builds.zip("build-" + sequence, 0));
        Map<String, Object> notice = Map.of("url", file.url(), "sha256", file.sha256(), "sequence", sequence);
        return shop.api()
                .post("/v1/artifacts/" + shop.name(), notice)
                .expect(202)
                .json()
                .path("deployments");
    }
}
