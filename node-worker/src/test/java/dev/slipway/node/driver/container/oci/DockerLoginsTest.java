package dev.slipway.node.driver.container.oci;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.origin.registry.Login;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DockerLoginsTest {

    @TempDir
    Path folder;

    @Test
    void aRegistrysOwnHelperIsAskedAnewEachTime() throws Exception {
        helper(
                "ecr",
                "echo >>$0.calls; printf '{\"Username\": \"%s\", \"Secret\": \"%s\"}' $1-$(cat) $(wc -l <$0.calls)");

        Login.Secret secret = logins("{\"credsStore\": \"other\", \"credHelpers\": {\"ecr.test\": \"ecr\"}}")
                .lentTo("shop", "ecr.test")
                .orElseThrow();

        assertThat(List.of(secret.get(), secret.get())).containsExactly("get-ecr.test:1", "get-ecr.test:2");
    }

    @Test
    void aStoreWithoutALoginMeansNoneAndKnowsDockerHubByItsOldName() throws Exception {
        helper("store", "cat >$0.asked; echo credentials not found in native keychain; exit 1");

        assertThat(logins("{\"credsStore\": \"store\"}")
                        .lentTo("shop", "registry-1.docker.io")
                        .orElseThrow()
                        .get())
                .isNull();
        assertThat(folder.resolve("docker-credential-store.asked")).hasContent("https://index.docker.io/v1/");
    }

    @Test
    void aHelperThatFailsOrIsMissingIsNamedWithoutItsWords() throws Exception {
        helper("broken", "cat >/dev/null; echo private; exit 3");
        DockerLogins logins = logins("{\"credHelpers\": {\"a.test\": \"broken\", \"b.test\": \"absent\"}}");

        assertThatThrownBy(logins.lentTo("shop", "a.test").orElseThrow()::get)
                .hasMessageContaining("docker-credential-broken exited with 3")
                .hasMessageNotContaining("private");
        assertThatThrownBy(logins.lentTo("shop", "b.test").orElseThrow()::get)
                .hasMessageContaining("docker-credential-absent is not installed");
        assertThat(logins.lentTo("shop", "c.test")).isEmpty();
    }

    private DockerLogins logins(String config) throws IOException {
        Files.writeString(folder.resolve("config.json"), config);
        return new DockerLogins(
                new RegistrySettings("docker.io", List.of(), List.of("shop"), folder),
                Map.of("PATH", folder.toString()));
    }

    private void helper(String name, String script) throws IOException {
        assertThat(Files.writeString(folder.resolve("docker-credential-" + name), "#!/bin/sh\n" + script)
                        .toFile()
                        .setExecutable(true))
                .isTrue();
    }
}
