package dev.slipway.node.source.git;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.node.Tools;
import dev.slipway.node.driver.Listener;
import dev.slipway.node.driver.detached.Launcher;
import dev.slipway.node.transfer.origin.HttpOrigins;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class RemoteTest {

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
