package dev.slipway.system.link;

import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Run;
import dev.slipway.system.harness.Tools;
import dev.slipway.system.harness.Unchecked;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A real systemd as the first process of namespaces of its own. It shares this machine's programs and loopback, and all that
 * it changes in {@code /etc}, {@code /usr/local} and {@code /var} is lost with it.
 */
final class SystemdMachine implements AutoCloseable {

    private static final String BOOT = """
            set -eu
            mkdir layers groups units
            mount -t cgroup2 none groups
            mkdir "groups/$1"
            echo $$ >"groups/$1/cgroup.procs"
            mount -t tmpfs none layers
            for folder in /etc /usr/local /var; do
                mkdir -p "layers/upper$folder" "layers/work$folder"
                mount -t overlay none -o "lowerdir=$folder,upperdir=$PWD/layers/upper$folder,workdir=$PWD/layers/work$folder" "$folder"
            done
            rm -rf /etc/systemd/system /var/log/journal
            mkdir /etc/systemd/system
            # None of the machine's own units, which would set its kernel up anew.
            cp /lib/systemd/system/systemd-journald.service /lib/systemd/system/systemd-journald.socket units
            printf '[Unit]\\nDefaultDependencies=no\\nWants=systemd-journald.service\\n' >units/sysinit.target
            printf '[Unit]\\nWants=sysinit.target\\n' >units/multi-user.target
            umount --recursive /sys/fs/cgroup groups
            mount -t tmpfs none /run
            mount --bind -o ro /proc/sys /proc/sys
            exec unshare --cgroup sh -c 'mount -t cgroup2 none /sys/fs/cgroup &&
                exec env -i container=test SYSTEMD_UNIT_PATH="/etc/systemd/system:/run/systemd/transient:$PWD/units" \\
                    /lib/systemd/systemd --system --unit=multi-user.target'
            """;

    private final Path folder = Program.newFolder("systemd");
    private final String group = folder.getFileName().toString();
    private final Run namespaces;
    private final ProcessHandle systemd;

    SystemdMachine() {
        Tools.find("systemctl");
        Tools.require(
                Tools.succeeds("unshare", "--pid", "--fork", "--mount", "--cgroup", "true"),
                "This test needs the right to make namespaces");
        namespaces = Run.of(
                new ProcessBuilder(
                                "unshare",
                                "--pid",
                                "--fork",
                                "--kill-child",
                                "--mount-proc",
                                "--uts",
                                "--ipc",
                                "sh",
                                "-c",
                                BOOT,
                                "boot",
                                group)
                        .directory(folder.toFile()),
                folder.resolve("boot.txt"));
        ProcessHandle parent = ProcessHandle.of(namespaces.pid()).orElseThrow();
        namespaces.awaitWhileAlive(
                "systemd starts",
                () -> parent.children()
                        .anyMatch(child -> child.info().command().orElse("").endsWith("/systemd")));
        systemd = parent.children().findFirst().orElseThrow();
        namespaces.awaitWhileAlive(
                "it has a journal",
                () -> shell("systemctl is-active systemd-journald").exitCode() == 0);
    }

    /** Runs a line there as root, to its end. */
    Run shell(String line) {
        var command = new ProcessBuilder(
                "nsenter", "--target=" + systemd.pid(), "--pid", "--mount", "--uts", "--ipc", "sh", "-c", line);
        command.environment().clear();
        command.environment().put("PATH", "/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin");
        command.environment().put("JAVA_HOME", System.getProperty("java.home"));
        command.environment().put("SLIPWAY_CACHE", "");
        return Run.of(command, Unchecked.get(() -> Files.createTempFile(folder, "shell-", ".out")))
                .awaitExit();
    }

    /** The output of a line that must succeed. */
    String run(String line) {
        return shell(line).succeeded().output().strip();
    }

    @Override
    public void close() throws IOException, InterruptedException {
        systemd.destroyForcibly();
        namespaces.awaitExit();
        Program.system(
                "unshare",
                "--mount",
                "sh",
                "-c",
                "mount -t cgroup2 none \"$1\" && find \"$1/$2\" -depth -type d -exec rmdir {} +",
                "sweep",
                folder.resolve("groups").toString(),
                group);
    }
}
