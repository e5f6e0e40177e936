package dev.slipway.system.sources;

import static dev.slipway.system.harness.Patience.await;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Tools;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;

/** A real sshd on loopback, which lets one key in as the user of these tests. It answers for LFS as forges do. */
final class SshServer implements AutoCloseable {

    private final Path folder = Program.newFolder("sshd");
    private final int port = Program.freePort();
    private final Process server;

    SshServer(String lfsUrl, String lfsLogin) throws IOException, InterruptedException {
        for (String key : List.of("host", "client")) {
            Program.system(
                    Tools.find("ssh-keygen").toString(),
                    "-q",
                    "-t",
                    "ed25519",
                    "-N",
                    "",
                    "-f",
                    folder.resolve(key).toString());
        }
        Files.writeString(
                folder.resolve("known_hosts"),
                "[127.0.0.1]:" + port + " " + Files.readString(folder.resolve("host.pub")));
        Path shell = Files.writeString(folder.resolve("shell"), """
                case $SSH_ORIGINAL_COMMAND in
                "git-lfs-authenticate /"*"/shop.git download") echo '{"href": "%s", "header": {"Authorization": "Basic %s"}}' ;;
                *) exec git-shell -c "$SSH_ORIGINAL_COMMAND" ;;
                esac
                """.formatted(
                        lfsUrl, Base64.getEncoder().encodeToString(lfsLogin.getBytes(UTF_8))));
        Path settings = Files.writeString(folder.resolve("sshd_config"), """
                ListenAddress 127.0.0.1:%d
                HostKey "%2$s/host"
                AuthorizedKeysFile "%2$s/client.pub"
                PidFile none
                StrictModes no
                PasswordAuthentication no
                ForceCommand sh '%3$s'
                """.formatted(port, folder, shell));
        // As root it needs this folder, which only its service makes.
        boolean unused = new File("/run/sshd").mkdir();
        server = new ProcessBuilder(Tools.find("sshd").toString(), "-D", "-e", "-f", settings.toString())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("output.txt").toFile())
                .start();
        await("sshd listens")
                .until(() -> Files.readString(folder.resolve("output.txt")).contains("Server listening"));
    }

    String url(Path repository) {
        return "ssh://" + System.getProperty("user.name") + "@127.0.0.1:" + port + repository;
    }

    /** For GIT_SSH_COMMAND. */
    String client() {
        return "ssh -F /dev/null -i '%1$s/client' -o UserKnownHostsFile='%1$s/known_hosts'".formatted(folder);
    }

    @Override
    public void close() {
        server.destroyForcibly();
    }
}
