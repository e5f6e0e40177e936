package dev.slipway.system.sources;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Patience;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Registry;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Tools;
import dev.slipway.system.harness.Workload;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** A real registry sends its own notifications. */
@SystemTest
@Order(3)
class RegistryHookIT {

    @Test
    void aPushedTagIsDeployedAndNothingElseThatTheRegistryTellsOf(Platform platform, Environment shop)
            throws Exception {
        Tools.require(Registry.isInstalled(), "install docker-registry and busybox-static");
        JsonNode whyNot = platform.api().read("/v1/nodes/local").at("/unavailableTypes/container");
        Tools.require(whyNot.isMissingNode(), whyNot.asString(""));
        Files.writeString(
                Files.createDirectories(platform.data().resolve("secrets/" + shop.name()))
                        .resolve("hub"),
                Registry.LOGIN);
        JsonNode hook = shop.api()
                .post("/v1/artifacts/" + shop.name() + "/hooks", Map.of("kind", "registry", "tag", "*-stable"))
                .expect(201)
                .json();
        String notifications =
                """
                notifications:
                  endpoints:
                    - {name: slipway, url: "%s", headers: {Authorization: [Bearer %s]}, timeout: 30s}
                """.formatted(hook.path("url").asString(), hook.path("secret").asString());

        try (var registry = new Registry(notifications)) {
            Registry.Image first = registry.push("1", "first", 0);
            shop.deploy(new Workload(
                    "web",
                    Map.of(
                            "type", "container",
                            "lifecycle", "job",
                            "node", "local",
                            "artifact", Map.of("image", first.name(), "auth", "hub", "follow", shop.name()),
                            "args", List.of("echo page $(cat /www/index.html)"))));

            // It sends its events in order, so all of these and the pulls have been taken when the last one has.
            registry.push("2-draft", "draft", 0);
            Registry.Image stable = registry.push("2-stable", "second", 0);
            Patience.await("the push is deployed")
                    .until(() -> shop.outcome().equals(new Environment.Outcome("DEPLOYED", 2)));

            new Deployment(shop.api(), shop.read().path("lastDeploymentId").asString()).awaitLog("page second");
            assertThat(shop.pinned(2, "web").path("sha256").asString()).isEqualTo(stable.digest());
            assertThat(shop.api()
                            .read("/v1/deployments?environment=" + shop.name())
                            .path("items"))
                    .extracting(deployment -> deployment.path("kind").asString())
                    .containsExactly("ARTIFACT", "DEPLOY");
        } finally {
            shop.accepted(shop.api().delete(shop.path())).succeeds();
        }
    }
}
