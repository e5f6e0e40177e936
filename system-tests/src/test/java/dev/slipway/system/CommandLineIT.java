package dev.slipway.system;

import static dev.slipway.system.harness.Workload.crashing;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Run;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packaged client against the real platform. */
@SystemTest
@Order(3)
class CommandLineIT {

    @Test
    void deployExitsWithZeroOnlyOnSuccessAndPrintsPlainLines(Platform platform, Environment shop, @TempDir Path dir)
            throws IOException {
        Path file = dir.resolve("plan.json");

        Run failed = platform.cli(
                "deploy", "-e", shop.name(), Files.writeString(file, Workload.planAsJson(crashing("web"))));
        assertThat(failed.exitCode()).isNotZero();
        assertThat(failed.output()).contains("out of luck");

        Run done = platform.cli(
                "deploy", "-e", shop.name(), Files.writeString(file, Workload.planAsJson(shop.app("web"))));
        assertThat(done.succeeded().output()).contains(shop.address("web")).doesNotContain("\u001b");
        assertThat(platform.cli("status", shop.name(), "--json")
                        .succeeded()
                        .json()
                        .path("status")
                        .asString())
                .isEqualTo("DEPLOYED");
    }

    @Test
    void theShopExampleDoesWhatItsReadmeSays(Platform platform, Environment shop) throws IOException {
        Path folder = Program.copyOfExamples();
        Path plan = folder.resolve("shop.yaml");
        // The shared platform's other nodes come and go.
        Files.writeString(plan, Files.readString(plan).replace("    command:", "    node: local\n    command:"));

        platform.cli("deploy", plan, "-e", shop.name()).succeeded();
        List<String> web = shop.addresses("web");
        Api.at(web.get(0)).post("/orders/anchor").expect(201);
        assertThat(Api.at(web.get(1)).get("/").text()).contains("The Chandlery", "anchor: $120, 1 sold", "compass");

        Files.writeString(folder.resolve("shop/migrate/migrations/003-products.properties"), "sextant = 240");
        platform.cli("deploy", plan, "-e", shop.name()).succeeded();
        assertThat(shop.addresses("web")).isEqualTo(web);
        assertThat(Api.at(web.get(0)).get("/").text()).contains("sextant");

        shop.accepted(shop.api().delete(shop.path())).succeeds();
        platform.cli("deploy", plan, "-e", shop.name()).succeeded();
        assertThat(Api.at(shop.address("web")).get("/").text()).contains("anchor: $120, 1 sold");
    }
}
