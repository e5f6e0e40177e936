package dev.slipway.node.driver.container;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.node.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostTest {

    @TempDir
    Path folder;

    @Test
    void aMachineWithoutTheProgramsIsToldWhatToInstall() throws Exception {
        assertThat(SelfTest.run(new Host(Map.of(), folder.toString(), 1000), folder, new ContainerSettings(null))
                        .failure())
                .contains("programs are missing: install podman, passt or slirp4netns, runc, iptables, uidmap");
    }

    @Test
    void aNewStoreLeavesRoomForTheSocketOfSlirpAndAnOlderOneKeepsItsFolder() throws Exception {
        var host = new Host(Map.of("XDG_RUNTIME_DIR", folder.toString()), folder.toString(), 1000);
        var choice = new Podman.Choice("runc", "vfs", Network.Provider.SLIRP4NETNS);
        Path socket = new Podman(host, folder.resolve("new"), choice).inMemory("tmp/" + "0".repeat(64) + ".net");
        assertThat("/run/user/1000000/" + folder.relativize(socket)).hasSizeLessThan(108);

        Path former = Path.of(
                folder.toString(),
                "slipway",
                UUID.nameUUIDFromBytes(folder.toString().getBytes(UTF_8))
                        .toString()
                        .replace("-", "")
                        .substring(0, 16),
                "secrets");
        Files.createSymbolicLink(
                Files.createDirectory(folder.resolve("storage")).resolve("secrets"), former);

        assertThat(new Podman(host, folder, choice).inMemory("secrets")).isEqualTo(former);
    }

    @ParameterizedTest
    @CsvSource({"catatonit, 137", "stranger, 0"})
    void onlyPodmansOwnPauseProcessIsKilledByTheIdInItsFile(String name, int exitCode) throws Exception {
        var host = new Host(Map.of("XDG_RUNTIME_DIR", folder.toString()), folder.toString(), 1000);
        var podman = new Podman(
                host, folder.resolve("store"), new Podman.Choice("runc", "vfs", Network.Provider.SLIRP4NETNS));
        Path program = Files.createSymbolicLink(folder.resolve(name), Path.of("/bin/sh"));
        Process process = new ProcessBuilder(program.toString(), "-c", "echo ready; read -r line; exit 0").start();
        assertThat(process.inputReader().readLine()).isEqualTo("ready");
        Files.createDirectories(podman.inMemory("tmp"));
        Files.writeString(podman.inMemory("tmp/pause.pid"), Long.toString(process.pid()));

        podman.rest();

        process.getOutputStream().close();
        assertThat(process.waitFor()).isEqualTo(exitCode);
    }

    @Test
    void aPodmanThatIsInstalledAndDoesNotWorkIsNotOffered() throws Exception {
        for (String name :
                List.of("podman", "slirp4netns", "crun", "iptables-restore", "ip6tables-restore", "newuidmap")) {
            Path program =
                    Files.writeString(folder.resolve(name), "#!/bin/sh\necho 'Error: no cgroups' >&2; exit 125\n");
            assertThat(program.toFile().setExecutable(true)).isTrue();
        }
        var host = new Host(Map.of("XDG_RUNTIME_DIR", folder.toString()), folder.toString(), 1000);
        host.lack().ifPresent(why -> Tools.require(false, why));

        assertThat(SelfTest.run(host, folder.resolve("store"), new ContainerSettings(null))
                        .failure())
                .get()
                .asString()
                .contains("no cgroups", "install runc");
        assertThat(folder).isDirectoryNotContaining("glob:**/podman-*");
        assertThat(folder.resolve("slipway")).isEmptyDirectory();
    }
}
