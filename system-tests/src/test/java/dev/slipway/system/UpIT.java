package dev.slipway.system;

import static dev.slipway.system.harness.Builds.MIB;
import static dev.slipway.system.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.AppReport;
import dev.slipway.system.harness.Builds;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Environment.Outcome;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.HubFile;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Run;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The life of {@code slipway up} itself. */
@SystemTest
@Order(2)
class UpIT {

    @Test
    void theFirstRunDeploysTheExampleInAFewCalmLinesAndAStopAndAStartBringItBack(Hub hub) throws IOException {
        try (Platform platform = Platform.start("first-run", Program.example("hello.yaml"))) {
            platform.run().awaitOutput("Press Ctrl-C to stop.");
            Environment hello = platform.environment("hello", hub);
            String address = hello.read().at("/routes/0/address").asString();
            JsonNode connection = platform.connection();
            assertThat(platform.run().output())
                    .contains(address)
                    .doesNotContain(
                            "Exception",
                            "WARN",
                            "INFO",
                            connection.path("token").asString());
            assertThat(platform.run().output().lines()).hasSizeLessThan(30);
            assertThat(Api.at(address).get("/").text()).contains("Hello from Slipway");

            platform.stop();

            assertThat(platform.connectionFile()).doesNotExist();
            assertThat(Api.at(address).answers()).isFalse();

            platform.start();

            assertThat(List.of("token", "kafka", "schemaRegistry"))
                    .allMatch(field -> platform.connection().path(field).equals(connection.path(field)));
            await("the app is back").until(Api.at(address)::answers);
            platform.run().awaitOutput("Press Ctrl-C to stop.");
            assertThat(hello.outcome()).isEqualTo(new Outcome("DEPLOYED", 1));

            Path edited = Program.copyOfExamples().resolve("hello.yaml");
            Files.writeString(edited, Files.readString(edited).replace("Hello from Slipway", "Hello again"));
            assertThat(platform.cli("deploy", edited).succeeded().output()).contains(address);
            assertThat(Api.at(address).get("/").text()).contains("Hello again");
        }
    }

    @Test
    void aKillLosesNeitherAnAcceptedDeploymentNorARunningProcess(Hub hub) {
        try (Platform platform = Platform.start("killed")) {
            Environment shop = platform.newEnvironment(hub);
            Workload web = shop.app("web");
            shop.deploy(web);
            AppReport before = shop.ask("web");
            HubFile file = hub.serve(Builds.zip("accepted", MIB)).silent();
            Deployment accepted = shop.submit(web, shop.app("search", file));

            platform.kill();
            file.resume();
            platform.start();

            accepted.succeeds();
            assertThat(shop.ask("web")).isEqualTo(before);
            assertThat(shop.ask("search").release()).isEqualTo("accepted");
        }
    }

    @Test
    void onlyTheOwnerCanReadTheCredentials(Platform platform) throws IOException {
        assertThat(List.of(platform.connectionFile(), platform.data().resolve("installation.json")))
                .allSatisfy(file -> assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                        .isEqualTo("rw-------"));
        assertThat(Files.readString(platform.data().resolve("logs/slipway.log")))
                .isNotEmpty()
                .doesNotContain(platform.connection().path("token").asString());
    }

    @Test
    void aSecondUpOnTheSameFolderNamesTheFirstAndDisturbsNothing(Platform platform) {
        JsonNode before = platform.connection();

        Run second = Program.run(Map.of(), "up", "--data", platform.data(), "--port", Program.freePort());

        assertThat(second.refusal())
                .contains("already running", "process " + platform.run().pid());
        assertThat(platform.connection()).isEqualTo(before);
    }
}
