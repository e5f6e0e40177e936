package dev.slipway.node.source.git;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.node.Tools;
import dev.slipway.node.driver.Listener;
import dev.slipway.node.driver.detached.Launcher;
import dev.slipway.origin.HttpOrigins;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RemoteTest {

    @ParameterizedTest
    @CsvSource(textBlock = """
            https://forge.test/team/shop.git, ../lib.git,                      https://forge.test/team/lib.git,   true
            https://forge.test/team/shop/,    ./lib,                           https://forge.test/team/shop/lib,  true
            https://forge.test/team/shop.git, git@forge.test:other/lib.git,    https://forge.test/other/lib.git,  true
            https://forge.test/team/shop.git, ssh://git@forge.test:22/lib.git, https://forge.test/lib.git,        true
            https://forge.test/team/shop.git, http://forge.test/lib.git,       http://forge.test/lib.git,         false
            https://forge.test/team/shop.git, https://forge.test:8443/lib.git, https://forge.test:8443/lib.git,   false
            https://forge.test/team/shop.git, git@other.test:lib.git,          git@other.test:lib.git,            false
            git@forge.test:team/shop.git,     ../../other/lib.git,             git@forge.test:other/lib.git,      false
            """)
    void aSubmoduleGetsTheLoginOnlyOnTheRepositorysOwnSite(
            String parent, String written, String address, boolean signedIn) throws Exception {
        Remote submodule = Remote.of(parent, "ci:private").submodule(written);

        assertThat(submodule.address()).isEqualTo(address);
        assertThat(submodule.authorization() != null).isEqualTo(signedIn);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/etc", "file:///etc", "ext::sh -c id", "--upload-pack=id", ""})
    void aSubmoduleOnTheNodeItselfIsRefused(String written) {
        assertThatThrownBy(() -> Remote.of("https://forge.test/shop.git", null).submodule(written))
                .hasMessageContaining("over http, https, ssh or git");
    }

    @Test
    void gitConnectsToTheAddressesThatTheNodeHasChecked(@TempDir Path folder) throws Exception {
        Tools.require(Launcher.find("git", System.getenv("PATH"), folder).isPresent(), "install git");
        try (var server = new Listener()) {
            List<InetAddress> checked = new HttpOrigins(List.of(), Map.of())
                    .admit(Remote.of("http://127.0.0.1/shop.git", null).site());
            Remote remote = Remote.of("http://git.invalid:" + server.port() + "/shop.git", null);
            List<String> command = new ArrayList<>(List.of("git"));
            command.addAll(remote.optionsToReachAt(checked));
            command.addAll(List.of("ls-remote", remote.address()));
            var git = new ProcessBuilder(command).directory(folder.toFile());
            git.environment().clear();

            git.start().waitFor();

            assertThat(server.requests())
                    .as("requests from a git of 2.37 or newer")
                    .isPositive();
        }
    }
}
