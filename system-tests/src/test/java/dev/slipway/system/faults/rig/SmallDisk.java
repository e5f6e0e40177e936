package dev.slipway.system.faults.rig;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.system.harness.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** A file system that can be filled. It is mounted in a namespace of its own, which ends with this JVM. */
public final class SmallDisk implements AutoCloseable {

    /** Shared memory is private too, since libfaketime leaves some behind when its process is killed. */
    private static final String MOUNT_AND_WAIT =
            "mount -t tmpfs -o size=48m disk \"$0\" && mount -t tmpfs shm /dev/shm && echo mounted && exec cat";

    private final Process holder;
    private final Path ballast;

    SmallDisk(Path mountPoint) {
        holder = Unchecked.get(() -> {
            Files.createDirectories(mountPoint);
            return new ProcessBuilder(
                            "unshare", "--map-root-user", "--mount", "sh", "-c", MOUNT_AND_WAIT, mountPoint.toString())
                    .redirectErrorStream(true)
                    .start();
        });
        assertThat(Unchecked.get(holder.inputReader()::readLine)).isEqualTo("mounted");
        ballast = Path.of("/proc/" + holder.pid() + "/root" + mountPoint.resolve("ballast"));
    }

    static boolean isPossible() {
        return Rig.succeeds("unshare", "--map-root-user", "--mount", "mount", "-t", "tmpfs", "disk", "/mnt");
    }

    /** The words that run a command where the disk is mounted. They leave it its process ID. */
    List<String> entrance() {
        return List.of(
                "nsenter", "--target", Long.toString(holder.pid()), "--user", "--mount", "--preserve-credentials");
    }

    /** Takes whatever is free now. */
    public void fill() {
        assertThatThrownBy(() -> {
                    try (var file =
                            Files.newOutputStream(ballast, StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
                        while (true) {
                            file.write(new byte[64 << 10]);
                        }
                    }
                })
                .hasMessageContaining("No space left");
    }

    public void free() {
        Unchecked.get(() -> Files.deleteIfExists(ballast));
    }

    @Override
    public void close() {
        holder.destroyForcibly();
    }
}
