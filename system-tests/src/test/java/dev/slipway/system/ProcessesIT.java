package dev.slipway.system;

import static dev.slipway.system.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Builds;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Environment.Outcome;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Workload;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What a process is given, and how it is looked after. */
@SystemTest
class ProcessesIT {

    @Test
    void aJarNeedsNoCommand(Environment shop, Hub hub) {
        shop.deploy(shop.app("web", hub.serve("shop.jar", Builds.jar("packed"))).without("command"));

        assertThat(shop.ask("web").release()).isEqualTo("packed");
    }

    @Test
    void aWorkloadIsToldWhereItsDependencyListensAndNothingOfThePlatformsOwn(Environment shop, Platform platform) {
        Workload web = shop.app("web")
                .with("dependsOn", List.of("db"))
                .with("env", Map.of("DB_URL", "http://${DB_HTTP_ADDRESS}/"));

        shop.deploy(web, shop.app("db"));

        Map<String, String> env = shop.ask("web").env();
        assertThat(env)
                .containsEntry("DB_HTTP_ADDRESS", shop.address("db"))
                .containsEntry("DB_URL", "http://" + shop.address("db") + "/");
        assertThat(env)
                .doesNotContainKey("XDG_DATA_HOME")
                .doesNotContainValue(platform.connection().path("token").asString());
    }

    @Test
    void aProcessThatDiesIsStartedAgainInTheSameVersion(Environment shop) {
        shop.deploy(shop.app("web"));
        long pid = shop.ask("web").pid();

        ProcessHandle.of(pid).orElseThrow().destroyForcibly();

        await("it runs again")
                .untilAsserted(() -> assertThat(shop.instances("web"))
                        .singleElement()
                        .satisfies(instance -> {
                            assertThat(instance.path("restarts").asInt()).isEqualTo(1);
                            assertThat(instance.path("stage").asString()).isEqualTo("RUNNING");
                        }));
        assertThat(shop.ask("web").pid()).isNotEqualTo(pid);
        assertThat(shop.outcome()).isEqualTo(new Outcome("DEPLOYED", 1));
        assertThat(shop.health()).isEqualTo("HEALTHY");
    }
}
