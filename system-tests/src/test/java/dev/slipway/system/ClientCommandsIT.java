package dev.slipway.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Builds;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.HubFile;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Run;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Worker;
import dev.slipway.system.harness.Workload;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Each command of the packaged client, used as its manual says. */
@SystemTest
@Order(2)
class ClientCommandsIT {

    private static final Workload SLEEPER = Workload.script("web", "echo \"mode $MODE\"; exec sleep 600")
            .with("health", Map.of("minUptime", "100ms"))
            .with("update", Map.of("grace", "0s"));

    @TempDir
    Path folder;

    @Test
    void aChangeIsPreviewedDeployedAndRolledBack(Platform platform, Environment shop) throws IOException {
        shop.deploy(SLEEPER.with("env", Map.of("MODE", "old")));
        Path plan = planOf(SLEEPER.with("env", Map.of("MODE", "new")));

        assertThat(output(platform, "deploy", plan, "-e", shop.name(), "--dry-run"))
                .contains("~ web  (restarts)", "- env.MODE: old", "+ env.MODE: new");
        assertThat(platform.cli("deploy", plan, "-e", shop.name(), "--base-version", 7)
                        .refusal())
                .contains("version 7");
        output(platform, "deploy", plan, "-e", shop.name(), "--base-version", 1, "-m", "try the new mode");
        assertThat(output(platform, "rollback", shop.name())).contains("is at version 3");

        assertThat(output(platform, "history", shop.name()))
                .containsSubsequence("Back to version 1", "try the new mode");
        Path printed = Files.writeString(folder.resolve("printed.yaml"), output(platform, "history", shop.name(), 1));
        assertThat(output(platform, "deploy", printed, "--dry-run")).contains("= web");
        output(platform, "restart", shop.name(), "web");
        assertThat(output(platform, "logs", shop.name(), "-w", "web"))
                .containsSubsequence("mode old", "mode new", "mode old");
        assertThat(output(platform, "destroy", shop.name(), "--purge")).contains(shop.name() + " is deleted");
    }

    @Test
    void faultsHaveTrueLinesInAFileThatWindowsSaved(Platform platform) throws IOException {
        Path plan = Files.writeString(
                folder.resolve("plan.yaml"),
                "\uFEFFenviroment: shop\r\nworkloads:\r\n  web:\r\n    command: [app]\r\n    replicas: none\r\n",
                StandardCharsets.UTF_16LE);

        Run refused = platform.cli("deploy", plan);

        assertThat(refused.exitCode()).isEqualTo(1);
        assertThat(refused.output())
                .contains(plan + ":1: ", "did you mean 'environment'?", plan + ":5: workloads.web.replicas: ");
    }

    @Test
    void anInterruptedClientLeavesTheDeploymentToBeCancelled(Platform platform, Environment shop, Hub hub)
            throws IOException {
        HubFile file = hub.serve(Builds.zip("1", Builds.MIB)).silent();
        Run client = platform.startCli("deploy", planOf(shop.app("web", file)), "-e", shop.name());
        client.awaitOutput("DOWNLOADING");

        client.stop();

        Deployment deployment =
                new Deployment(shop.api(), shop.read().path("lastDeploymentId").asString());
        assertThat(client.output()).contains("slipway watch " + deployment.id(), "slipway cancel " + deployment.id());
        assertThat(deployment.state()).isEqualTo("RUNNING");
        output(platform, "cancel", deployment.id());
        assertThat(deployment.state()).isEqualTo("CANCELLED");
        assertThat(platform.cli("watch", shop.name()).exitCode()).isEqualTo(1);
    }

    @Test
    void watchingOutlastsARestartOfThePlatform(Hub hub) throws IOException {
        try (Platform platform = Platform.start("watched")) {
            Environment shop = platform.newEnvironment(hub);
            HubFile file = hub.serve(Builds.zip("1", Builds.MIB)).silentAfter(Builds.KIB);
            Run client = platform.startCli("deploy", planOf(shop.app("web", file)), "-e", shop.name());
            client.awaitOutput("DOWNLOADING");

            platform.kill();
            file.resume();
            platform.start();

            assertThat(client.awaitExit().succeeded().output()).contains("Lost the connection", shop.address("web"));
        }
    }

    @Test
    void aSessionIsEditedPreviewedAndDeployed(Platform platform, Environment shop) throws IOException {
        shop.deploy(SLEEPER);
        String id = json(platform, "session", "open", shop.name()).path("id").asString();
        Path job = Files.writeString(folder.resolve("job.yaml"), "{lifecycle: job, command: ['true'], node: local}");

        output(platform, "session", "put", id, "migrate", job);
        output(platform, "session", "remove", id, "web");

        assertThat(output(platform, "status", shop.name())).contains("undeployed changes");
        assertThat(output(platform, "session", "list")).contains(id);
        assertThat(output(platform, "session", "show", id)).contains("lifecycle: job");
        assertThat(output(platform, "session", "diff", id)).contains("+ migrate", "- web");
        assertThat(json(platform, "session", "deploy", id).path("version").asInt())
                .isEqualTo(2);

        String other = json(platform, "session", "open", shop.name()).path("id").asString();
        output(platform, "session", "plan", other, planOf(SLEEPER));
        output(platform, "session", "discard", other);
        assertThat(shop.read().path("openSessions")).isEmpty();
    }

    @Test
    void anAnnouncedFileIsUploadedAndDeployedOnce(Platform platform, Environment shop) throws IOException {
        shop.deploy(shop.app("web").withArtifact("follow", shop.name()));
        Path build = Files.write(folder.resolve("shop 2, final+.zip"), Builds.zip("2", 0));

        output(platform, "announce", shop.name(), "--path", build, "--sequence", 2);

        assertThat(shop.ask("web").release()).isEqualTo("2");
        assertThat(output(platform, "announce", shop.name(), "--path", build, "--sequence", 2))
                .contains("Nothing to deploy");
    }

    @Test
    void aTokenWorksUntilItIsRevoked(Platform platform, Environment shop) {
        shop.deploy(SLEEPER);
        JsonNode token = json(platform, "token", "create", "auditor", "--role", "read", "-e", shop.name());
        Map<String, String> auditor = Map.of(
                "SLIPWAY_URL",
                platform.api().url(),
                "SLIPWAY_TOKEN",
                token.path("token").asString());

        assertThat(Program.run(auditor, "status").succeeded().output())
                .hasLineCount(2)
                .contains(shop.name());
        assertThat(Program.run(
                                auditor,
                                "watch",
                                shop.read().path("lastDeploymentId").asString())
                        .exitCode())
                .isZero();
        assertThat(Program.run(auditor, "destroy", shop.name()).exitCode()).isEqualTo(1);
        assertThat(output(platform, "token", "list"))
                .contains("auditor")
                .doesNotContain(token.path("token").asString());

        output(platform, "token", "revoke", token.path("id").asString());

        assertThat(Program.run(auditor, "status").refusal()).contains("does not accept the token");
    }

    @Test
    void aDrainListsWhatCannotMoveAndCanBeUndone(Platform platform, Environment shop) {
        try (Worker worker = platform.join("--label", "region=eu")) {
            shop.deploy(SLEEPER.on(worker));

            assertThat(output(platform, "nodes", "drain", worker.id())).contains("staying  " + shop.name() + "  web/0");
            assertThat(output(platform, "nodes", "show", worker.id())).contains("DRAINING", "region=eu");
            output(platform, "nodes", "undrain", worker.id());
            assertThat(output(platform, "nodes")).containsPattern(worker.id() + " +ONLINE");
            assertThat(platform.cli("nodes", "forget", worker.id()).refusal()).contains("LOST");
            output(platform, "destroy", shop.name());
        }
    }

    @Test
    void aPinnedLoginInvitesANodeAndGivesItsWorkloadSecrets(Hub hub) throws IOException {
        String address = "127.0.0.1:" + Program.freePort();
        try (Platform platform = Platform.start("logged-in", "--expose", address);
                Environment shop = platform.newEnvironment(hub)) {
            String pin = json(platform, "nodes", "invite", "--uses", "5")
                    .required("pin")
                    .asString();
            String token = platform.connection().required("token").asString();
            assertThat(asUser(token, "login", "prod", "https://" + address).refusal())
                    .contains("is not trusted");
            asUser(token, "login", "prod", "https://" + address, "--pin", pin).succeeded();

            String[] line = asUser("", "nodes", "invite", "edge", "--allow-processes")
                    .succeeded()
                    .output()
                    .split(" ");
            Path data = Program.newFolder("edge");
            Run edge = Run.of(
                    Program.command(
                            Map.of(),
                            List.of("node", "--join", line[3], "--invite", line[5], "--data", data.resolve("data"))),
                    data.resolve("output"));
            try {
                edge.awaitOutput("is online");
                asUser("first\n", "secret", "set", shop.name(), "db").succeeded();
                shop.deploy(shop.app("web")
                        .with("secrets", Map.of("PASSWORD", "db"))
                        .with("update", Map.of("grace", "0s"))
                        .with("node", "edge"));

                Run imported =
                        asUser("export db=\"two\\nlines\\n\"\r\n", "secret", "import", shop.name(), "-", "--restart");

                assertThat(imported.succeeded().output())
                        .contains("old value: web", "SUCCEEDED")
                        .doesNotContain("lines");
                assertThat(shop.ask("web").env()).containsEntry("PASSWORD", "two\nlines\n");
                assertThat(asUser("", "secret", "rotate-key").succeeded().output())
                        .contains("1 secret");
                assertThat(asUser("", "secret", "remove", shop.name(), "db")
                                .succeeded()
                                .output())
                        .contains("named by: web");
                asUser("", "destroy", shop.name()).succeeded();
                asUser("", "nodes", "revoke", "edge").succeeded();
                assertThat(asUser("", "nodes").succeeded().output()).containsPattern("edge +\\w+ +revoked");
            } finally {
                edge.kill();
            }
        }
    }

    /** With nothing but this test's logins to find a gateway by. */
    private Run asUser(String input, Object... arguments) throws IOException {
        ProcessBuilder command = Program.command(Map.of("XDG_CONFIG_HOME", folder.toString()), List.of(arguments))
                .redirectInput(Files.writeString(folder.resolve("input"), input).toFile());
        return Run.of(command, Files.createTempFile(folder, "", ".out")).awaitExit();
    }

    private Path planOf(Workload workload) throws IOException {
        return Files.writeString(folder.resolve("plan.json"), Workload.planAsJson(workload));
    }

    private static String output(Platform platform, Object... arguments) {
        return platform.cli(arguments).succeeded().output();
    }

    private static JsonNode json(Platform platform, String... arguments) {
        return platform.cli(
                        Stream.concat(Stream.of(arguments), Stream.of("--json")).toArray())
                .succeeded()
                .json();
    }
}
