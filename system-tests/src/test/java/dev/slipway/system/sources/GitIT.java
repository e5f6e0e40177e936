package dev.slipway.system.sources;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Tools;
import dev.slipway.system.harness.Worker;
import dev.slipway.system.harness.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Deploying from a real repository. */
@SystemTest
@Order(3)
class GitIT {

    private final Path builds = Program.newFolder("builds").resolve("ledger");
    private GitServer server;
    private String first;

    @BeforeEach
    void startServer() throws IOException {
        Tools.find("git");
        server = new GitServer();
        server.commit("build", """
                #!/bin/sh
                echo "$SLIPWAY_COMMIT" >>%s
                echo compiling; sh ./extra || exit
                mkdir dist; cp app dist/run
                """.formatted(builds));
        server.commit("extra", "");
        first = release("one");
    }

    @AfterEach
    void stopServer() {
        server.close();
    }

    @Test
    void aCommitIsBuiltOnceForAllNodesAndEnvironmentsAndForItsRollback(Platform platform, Environment shop)
            throws IOException {
        try (Worker worker = platform.join();
                Environment other = platform.newEnvironment(shop.hub())) {
            server.commit("extra", "until [ -e " + builds + ".go ]; do echo waiting; sleep 0.2; done");
            String commit = server.git("rev-parse", "HEAD").strip();
            Deployment building = shop.submit(built().with("replicas", 2));
            building.awaitLog("compiling");
            Deployment waiting = other.submit(built().on(worker));
            waiting.awaitLog("Waiting for node local, which is building the same");
            Files.createFile(Path.of(builds + ".go"));

            assertThat(building.succeeds().events("stage")).contains("BUILDING");
            assertThat(waiting.succeeds().events("stage")).doesNotContain("BUILDING");
            assertThat(shop.pinned(1, "web").path("revision").asString()).isEqualTo(commit);
            assertThat(other.pinned(1, "web")).isEqualTo(shop.pinned(1, "web"));

            String second = release("two");
            other.deploy(built().on(worker)).awaitLog("running two");
            server.close();
            other.accepted(other.api().post(other.path() + "/rollback", Map.of("version", 1)))
                    .succeeds()
                    .awaitLog("running one");
            assertThat(Files.readAllLines(builds)).containsExactly(commit, second);
        }
    }

    @Test
    void aLinkedNodeGetsFromTheGatewayWhatANodeOfEitherKindHasBuilt(Platform platform, Environment shop)
            throws IOException {
        Object[] alone = {"--slipway.node.allow-containers=false", "--slipway.node.transfer.serve-peers=false"};
        try (Worker one = platform.link(alone);
                Worker two = platform.link(alone)) {
            shop.deploy(built());
            shop.deploy(builtAs(shop.pinned(1, "web")).on(one)).awaitLog("running one");

            String second = release("two");
            shop.deploy(built().on(one));
            shop.deploy(builtAs(shop.pinned(3, "web")).on(two)).awaitLog("running two");

            assertThat(Files.readAllLines(builds)).containsExactly(first, second);
            shop.accepted(shop.api().delete(shop.path())).succeeds();
        }
    }

    @Test
    void aBuildThatFailsFallsSilentOrIsCancelledLeavesTheOldVersionUpAndNothingElse(Environment shop) {
        shop.deploy(built());
        JsonNode running = shop.instances("web").get(0);
        String marker = "86399." + Program.freePort();

        server.commit("extra", "echo out of ink; exit 3");
        assertThat(shop.submit(built()).failsWith("BUILD_FAILED")).contains("code 3", "out of ink");
        assertThat(shop.submit(built().withArtifact(
                                        "git",
                                        Map.of(
                                                "url",
                                                server.gitUrl(),
                                                "ref",
                                                first,
                                                "build",
                                                List.of("true"),
                                                "output",
                                                "dist")))
                        .failsWith("BUILD_FAILED"))
                .contains("the output dist");

        server.commit("extra", "setsid sleep " + marker + " & sleep " + marker);
        assertThat(shop.submit(built().with("stallTimeout", "4s")).failsWith("STALLED"))
                .contains("silent");
        Deployment cancelled = shop.submit(built());
        cancelled.awaitLog("compiling");
        cancelled.cancel().expect(202);
        cancelled.endsAs("CANCELLED");

        assertThat(ProcessHandle.allProcesses())
                .noneMatch(process -> process.info().commandLine().orElse("").contains(marker));
        assertThat(shop.instances("web")).containsExactly(running);
    }

    @Test
    void aTreeComesOverHttpByTagOrByCommitAndItsPasswordShowsNowhere(Environment shop) {
        server.git("tag", "--annotate", "v1", "--message", "One");
        String second = release("two");
        release("three");

        Deployment tagged = shop.deploy(tree(server.httpUrl(GitServer.LOGIN + "@"), "v1"));
        tagged.awaitLog("running one");
        assertThat(tagged.events("stage")).doesNotContain("BUILDING");
        assertThat(tagged.logs() + tagged.events("message")).doesNotContain("hunter2");
        assertThat(shop.pinned(1, "web").path("revision").asString()).isEqualTo(first);
        shop.deploy(tree(server.httpUrl(GitServer.LOGIN + "@"), second)).awaitLog("running two");

        assertThat(shop.submit(tree(server.httpUrl("ci:wrong@"), "main")).failsWith("ARTIFACT_DENIED"))
                .doesNotContain("wrong");
        assertThat(shop.submit(tree(server.gitUrl(), "mian")).failsWith("ARTIFACT_NOT_FOUND"))
                .contains("mian");
        shop.submit(tree(server.gitUrl(), "1".repeat(40))).failsWith("ARTIFACT_NOT_FOUND");
        shop.submit(tree(server.gitUrl().replace("shop", "other"), "main")).failsWith("ARTIFACT_NOT_FOUND");
    }

    @Test
    void lfsObjectsAndSubmodulesComeTooAndALoginGoesToItsOwnHostAlone(Environment shop) throws IOException {
        String url = server.httpUrl(GitServer.LOGIN + "@");
        String library = server.commitLarge("logo.bin", "the logo", true);
        server.commitSubmodule("lib", "../shop.git", library);
        server.commitSubmodule("pushed", "git@127.0.0.1:shop.git", first);
        server.commit("app", "#!/bin/sh\necho $(cat logo.bin lib/logo.bin) $(ls -A pushed); exec sleep 600");

        shop.deploy(tree(url, "main")).awaitLog("the logothe logo app build extra");

        assertThat(shop.submit(tree(server.gitUrl(), library)).failsWith("ARTIFACT_NOT_FOUND"))
                .contains("LFS objects", "http or https");
        server.commitLarge("film.bin", "the film", false);
        assertThat(shop.submit(tree(url, "main")).failsWith("ARTIFACT_NOT_FOUND"))
                .contains("never have been pushed");
        try (var elsewhere = new GitServer()) {
            server.commitSubmodule("foreign", elsewhere.httpUrl(""), elsewhere.commit("file", ""));
            assertThat(shop.submit(tree(url, "main")).failsWith("ARTIFACT_DENIED"))
                    .contains("the submodule foreign");
            assertThat(elsewhere.logins).containsOnly("");
        }
    }

    @Test
    void aBuildCanDescribeItsCommitAndUpdateItsSubmodules(Environment shop) {
        server.git("config", "uploadpack.allowFilter", "true");
        server.git("tag", "--annotate", "v1", "--message", "One");
        server.commitSubmodule("lib", server.gitUrl(), first);
        server.commit("extra", "git submodule update --init && echo version $(git describe --dirty).");

        shop.deploy(built()).awaitLog("version " + server.git("describe").strip() + ".");
    }

    @Test
    void aPushRedeploysAndALateOneTakesNobodyBack(Platform platform, Environment shop) {
        shop.deploy(built().withArtifact("follow", shop.name()));
        JsonNode hook = platform.cli("hook", "create", shop.name(), "--kind", "gitlab", "--json")
                .succeeded()
                .json();
        Api gitlab = new Api(hook.path("url").asString())
                .withHeader("X-Gitlab-Token", hook.path("secret").asString());
        Function<String, Deployment> push = commit -> new Deployment(
                shop.api(),
                gitlab.post("", Map.of("ref", "refs/heads/main", "after", commit))
                        .expect(202)
                        .json()
                        .at("/deployments/0/id")
                        .asString());
        String second = release("two");
        String third = release("three");

        push.apply(third).succeeds().awaitLog("running three");
        push.apply(second).succeeds();
        assertThat(shop.outcome()).isEqualTo(new Environment.Outcome("DEPLOYED", 2));

        // A commit that leaves the output as it was makes a version, and restarts nothing.
        JsonNode running = shop.instances("web").get(0);
        String fourth = server.commit("README", "Words");
        push.apply(fourth).succeeds();
        assertThat(shop.pinned(3, "web").path("revision").asString()).isEqualTo(fourth);
        assertThat(shop.instances("web")).containsExactly(running.asObject().put("version", 3));

        assertThat(platform.cli("hook", "list", shop.name()).succeeded().output())
                .contains(hook.path("id").asString());
        platform.cli("hook", "revoke", "-e", shop.name(), hook.path("id").asString())
                .succeeded();
        assertThat(platform.cli("hook", "list", shop.name()).succeeded().output())
                .contains("* except " + shop.name());
        assertThat(platform.cli("hook", "list", "-e", shop.name()).succeeded().output())
                .doesNotContain(hook.path("id").asString());
        platform.cli("hook", "revoke", shop.name(), hook.path("id").asString()).succeeded();
        gitlab.post("", Map.of()).expect(401);
    }

    @Test
    void aBuildOfAPrivateRepositoryGoesOnlyToThoseWhomTheRepositoryLetsIn(Environment shop, Environment other) {
        String withLogin = server.httpUrl(GitServer.LOGIN + "@");
        shop.deploy(built(withLogin, "main"));
        String sha256 = shop.pinned(1, "web").path("sha256").asString();
        Workload stranger = built(server.httpUrl(""), "main");

        other.submit(stranger.withArtifact("sha256", sha256)).failsWith("ARTIFACT_DENIED");
        other.submit(stranger.withArtifact("revision", first)).failsWith("ARTIFACT_DENIED");
        other.submit(built(server.httpUrl(""), first)).failsWith("ARTIFACT_DENIED");

        other.deploy(built(withLogin, first).withArtifact("sha256", sha256)).awaitLog("running one");
        assertThat(builds).hasContent(first);
    }

    @Test
    void aPinThatAnEditHasLeftBehindIsHeldToTheNewSource(Environment shop) {
        shop.deploy(built());
        JsonNode running = shop.instances("web").get(0);
        String sha256 = shop.pinned(1, "web").path("sha256").asString();
        server.git("branch", "same");
        String second = release("two");
        server.git("branch", "next");

        Workload next = built(server.gitUrl(), "next").withArtifact("sha256", sha256);
        assertThat(shop.submit(next.withArtifact("revision", first)).failsWith("CHECKSUM_MISMATCH"))
                .contains(first, second);
        assertThat(shop.submit(next.withArtifact("revision", second)).failsWith("CHECKSUM_MISMATCH"))
                .contains(sha256);
        shop.deploy(
                built(server.gitUrl(), "same").withArtifact("sha256", sha256).withArtifact("revision", first));

        assertThat(shop.instances("web")).containsExactly(running.asObject().put("version", 2));
    }

    private String release(String name) {
        return server.commit("app", "#!/bin/sh\necho running " + name + "\nexec sleep 86400\n");
    }

    private Workload built() {
        return built(server.gitUrl(), "main");
    }

    private Workload builtAs(JsonNode pin) {
        return built().withArtifact("sha256", pin.required("sha256").asString())
                .withArtifact("revision", pin.required("revision").asString());
    }

    private static Workload built(String url, String ref) {
        return service("./run")
                .withArtifact("git", Map.of("url", url, "ref", ref, "build", List.of("./build"), "output", "dist"));
    }

    private static Workload tree(String url, String ref) {
        return service("./app").withArtifact("git", Map.of("url", url, "ref", ref));
    }

    private static Workload service(String program) {
        return new Workload(
                "web", Map.of("command", List.of(program), "node", "local", "health", Map.of("minUptime", "200ms")));
    }
}
