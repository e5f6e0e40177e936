package dev.slipway.system.sources;

import static dev.slipway.system.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.Authority;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Registry;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Tools;
import dev.slipway.system.harness.Worker;
import dev.slipway.system.harness.Workload;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Repositories over https and ssh, polls, and builds with variables, caches, images and Dockerfiles. */
@SystemTest
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Order(2)
class BuildsIT {

    private Authority authority;

    /** The repository with large files, which every kind of login leads to. */
    @AutoClose
    private GitServer lfs;

    private GitServer server;

    @AutoClose
    private SshServer ssh;

    @AutoClose
    private Registry registry;

    /** It is linked, and runs no processes. */
    @AutoClose
    private Worker confined;

    @AutoClose
    private Worker trusted;

    @BeforeAll
    void startServersAndNodes(Platform platform) throws Exception {
        Tools.require(Registry.isInstalled(), "install docker-registry and busybox-static");
        authority = Authority.create();
        lfs = new GitServer();
        lfs.serveTls(authority.context());
        ssh = new SshServer(lfs.httpUrl("") + "/info/lfs", GitServer.LOGIN);
        registry = new Registry();
        String[] logins = {
            "--slipway.node.registries.lend-logins-to=*",
            "--slipway.node.registries.docker-config=" + registry.dockerConfig()
        };
        trusted = platform.joinWith(
                Map.of(
                        "GIT_SSH_COMMAND",
                        ssh.client(),
                        "GIT_SSL_CAINFO",
                        authority.certificate().toString(),
                        "SLIPWAY_JAVA_OPTS",
                        authority.javaOptions()),
                "--slipway.node.git.lend-credentials-to=*",
                logins[0],
                logins[1]);
        confined =
                platform.linkWithoutProcesses("--slipway.node.transfer.allowed-hosts=127.0.0.1", logins[0], logins[1]);
    }

    @BeforeEach
    void serveAnEmptyRepository() throws Exception {
        server = new GitServer();
    }

    @AfterEach
    void stopServingIt() throws Exception {
        server.close();
    }

    @Test
    void aRepositoryAndItsLargeFilesComeOverHttpsAndOverSsh(Environment shop, Environment other) {
        lfs.commitLarge("large.bin", "weighty", true);
        Workload job = Workload.script("web", "cat large.bin").with("lifecycle", "job");
        Workload overHttps = job.withArtifact("git", Map.of("url", lfs.httpsUrl(GitServer.LOGIN + "@")));

        assertThat(shop.submit(overHttps).failsWith("ARTIFACT_DENIED"))
                .as("where nobody trusts it")
                .contains("certificate");
        shop.deploy(overHttps.on(trusted)).awaitLog("weighty");
        lfs.commitLarge("large.bin", "heavier", true);
        other.deploy(job.withArtifact("git", Map.of("url", ssh.url(lfs.folder())))
                        .on(trusted))
                .awaitLog("heavier");
    }

    @Test
    void aPushThatNoHookTellsOfIsFoundByAPollAlsoWithALoginThatHasChanged(Platform platform, Environment shop) {
        server.commit("run", "#!/bin/sh\necho running one; exec sleep 600\n");
        setSecret(shop, "git", GitServer.LOGIN);
        shop.deploy(new Workload(
                "web",
                Map.of(
                        "command",
                        List.of("./run"),
                        "node",
                        "local",
                        "health",
                        Map.of("minUptime", "0s"),
                        "artifact",
                        Map.of("git", Map.of("url", server.httpUrl(""), "poll", "1s"), "auth", "git"))));
        setSecret(shop, "git", "ci:expired");
        await("the poll says that it is refused").until(() -> logs(shop).contains("Could not poll the repository"));
        setSecret(shop, "git", GitServer.LOGIN);

        String commit = server.commit("run", "#!/bin/sh\necho running two; exec sleep 600\n");

        await("the commit is deployed").until(() -> shop.outcome().version() == 2);
        assertThat(shop.pinned(2, "web").path("revision").asString()).isEqualTo(commit);
        assertThat(platform.cli("history", shop.name()).succeeded().output()).contains("git.poll");
    }

    @Test
    void aBuildHasItsVariablesItsSecretsAndItsCacheOnTheNodeAndInAnImage(Environment shop) throws Exception {
        setSecret(shop, "npm", "opensesame");
        String script =
                "echo x >>~/.deps/builds; echo token $TOKEN; mkdir out; echo $MODE $(wc -l <~/.deps/builds) $(test -e /www && echo image) >out/note";
        Map<String, Object> git = new HashMap<>(Map.of(
                "url",
                server.gitUrl(),
                "build",
                List.of("sh", "-c", script),
                "output",
                "out",
                "env",
                Map.of("MODE", "live"),
                "secrets",
                Map.of("TOKEN", "npm"),
                "cache",
                List.of("~/.deps")));
        Workload job = Workload.script("web", "echo built $(cat note).")
                .with("lifecycle", "job")
                .on(trusted);
        server.commit("release", "1");

        Deployment first = shop.deploy(job.withArtifact("git", git));
        first.awaitLog("built live 1.");
        git.put("image", registry.push("tools", "page", 1).name());
        shop.deploy(job.withArtifact("git", git)).awaitLog("built live 2 image.");

        assertThat(logs(shop)).contains("token *****").doesNotContain("opensesame");
        git.put("build", List.of("sh", "-c", "mkdir out; ln -s /etc/hostname out/note"));
        assertThat(shop.submit(job.withArtifact("git", git)).failsWith("BAD_ARTIFACT"))
                .as("a way out of the image")
                .contains("/etc/hostname");
    }

    @Test
    void aDockerfileIsBuiltOnceOnANodeThatRunsNoProcessesAndItsImageGoesToOthers(Environment shop) throws Exception {
        server.commit("web/page", "from a Dockerfile");
        server.commit(
                "web/Dockerfile",
                "FROM %s\nCOPY page /www/index.html\nCMD [\"httpd -f -h /www\"]\n"
                        .formatted(registry.push("base", "page", 1).name()));
        Workload web = new Workload(
                "web",
                Map.of(
                        "type",
                        "container",
                        "ports",
                        Map.of("http", Map.of("target", 80)),
                        "health",
                        Map.of("http", "/")));

        shop.deploy(web.withArtifact("git", Map.of("url", server.gitUrl(), "context", "web"))
                .on(confined));
        Deployment moved =
                shop.deploy(web.with("artifact", shop.pinned(1, "web")).on(trusted));

        assertThat(moved.events("stage")).doesNotContain("BUILDING");
        assertThat(Api.at(shop.address("web")).get("/").text()).isEqualTo("from a Dockerfile");
        assertThat(shop.submit(web.withArtifact("git", Map.of("url", server.gitUrl()))
                                .on(confined))
                        .failsWith("BUILD_FAILED"))
                .contains("expected Dockerfile");
        Files.createSymbolicLink(server.folder().resolve("web/.dockerignore"), Path.of("/etc/passwd"));
        server.commit("web/page", "another");
        assertThat(shop.submit(web.withArtifact("git", Map.of("url", server.gitUrl(), "context", "web"))
                                .on(confined))
                        .failsWith("BUILD_FAILED"))
                .contains("expected .dockerignore");
        shop.accepted(shop.api().delete(shop.path())).succeeds();
    }

    private static void setSecret(Environment shop, String name, String value) {
        assertThat(shop.api().put(shop.path() + "/secrets/" + name, value).status())
                .isIn(200, 201);
    }

    private static String logs(Environment shop) {
        return shop.api().get(shop.path() + "/logs").expect(200).text();
    }
}
