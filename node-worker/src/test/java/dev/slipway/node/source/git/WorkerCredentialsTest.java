package dev.slipway.node.source.git;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.slipway.node.Tools;
import dev.slipway.node.driver.detached.Launcher;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With the machine's git, and a script in place of ssh. */
@Timeout(60)
class WorkerCredentialsTest {

    @TempDir
    Path home;

    private WorkerCredentials credentials;

    @BeforeEach
    void giveTheWorkerCredentials() throws IOException {
        Tools.require(Launcher.find("git", System.getenv("PATH"), home).isPresent(), "install git");
        Files.writeString(home.resolve(".netrc"), "machine 127.0.0.1 login worker password its-own\n");
        Files.writeString(home.resolve(".gitconfig"), "[http]\nextraHeader = Private-Token: its-own\n");
        credentials = new WorkerCredentials(
                new GitSettings(List.of("shop-*")),
                Map.of(
                        "HOME", home.toString(),
                        "SSH_AUTH_SOCK", home.resolve("agent").toString(),
                        "GIT_SSH_COMMAND", "echo \"$SSH_AUTH_SOCK\" >ssh-ran; false"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"ssh://git@127.0.0.1/shop.git", "git@127.0.0.1:shop.git", "127.0.0.1:shop.git"})
    void sshServesOnlyAnEnvironmentToWhichTheNodeLendsItsKeys(String location) throws Exception {
        assertThatThrownBy(() -> listRefs("other", location))
                .isInstanceOfSatisfying(
                        StepFailure.class, failure -> assertThat(failure.code()).isEqualTo(ErrorCode.ARTIFACT_DENIED))
                .hasMessageContaining("slipway.node.git.lend-credentials-to");

        listRefs("shop-eu", location);

        assertThat(home.resolve("ssh-ran")).hasContent(home.resolve("agent").toString());
    }

    @Test
    void theWorkersNetrcAndGitConfigurationServeNoOtherEnvironmentEither() throws Exception {
        Set<String> headers = ConcurrentHashMap.newKeySet();
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.createContext("/", exchange -> {
            headers.addAll(exchange.getRequestHeaders().keySet());
            exchange.getResponseHeaders().add("WWW-Authenticate", "Basic realm=\"git\"");
            exchange.sendResponseHeaders(401, -1);
            exchange.close();
        });
        server.start();
        try {
            String location = "http://127.0.0.1:" + server.getAddress().getPort() + "/shop.git";

            listRefs("other", location);
            assertThat(headers).isNotEmpty().doesNotContain("Authorization", "Private-token");

            listRefs("shop-eu", location);
            assertThat(headers).contains("Authorization", "Private-token");
        } finally {
            server.stop(0);
        }
    }

    private void listRefs(String environment, String location) throws Exception {
        var git = new ProcessBuilder("git", "ls-remote", "--", location)
                .directory(home.toFile())
                .redirectError(ProcessBuilder.Redirect.DISCARD);
        git.environment().clear();
        git.environment().putAll(credentials.variablesFor(environment, Remote.of(location, null)));
        git.environment().put("no_proxy", "127.0.0.1");
        git.start().waitFor();
    }
}
