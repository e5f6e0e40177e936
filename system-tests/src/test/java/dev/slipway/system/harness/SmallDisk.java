package dev.slipway.system.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** A file system that can be filled. It is mounted in a namespace of its own, which ends with this JVM. */
public final class SmallDisk implements AutoCloseable {

    /** Shared memory is private too, since libfaketime leaves some behind when its process is killed. */
    private static final String MOUNT_AND_WAIT =
            "mount -t tmpfs -o size=\"$1\"m disk \"$0\" && mount -t tmpfs shm /dev/shm && echo mounted && exec cat";

    private final Process holder;
    private final Path mountPoint;
    private final Path ballast;

    public SmallDisk(Path mountPoint, int mebibytes) {
        this.mountPoint = mountPoint;
        holder = Unchecked.get(() -> {
            Files.createDirectories(mountPoint);
            return new ProcessBuilder(
                            "unshare",
                            "--map-root-user",
                            "--mount",
                            "sh",
                            "-c",
                            MOUNT_AND_WAIT,
                            mountPoint.toString(),
                            Integer.toString(mebibytes))
                    .redirectErrorStream(true)
                    .start();
        });
        assertThat(Unchecked.get(holder.inputReader()::readLine)).isEqualTo("mounted");
        ballast = fromOutside(mountPoint.resolve("ballast"));
    }

    public static void requirePossible() {
        Tools.require(
                Tools.succeeds("unshare", "--map-root-user", "--mount", "mount", "-t", "tmpfs", "disk", "/mnt"),
                "Filling a disk needs `unshare --map-root-user --mount`");
    }

    /** Where this JVM finds a path that is on the disk. */
    public Path fromOutside(Path path) {
        return Path.of("/proc/" + holder.pid() + "/root" + path);
    }

    /** The words that run a command where the disk is mounted. They leave it its process ID. */
    public List<String> entrance() {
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

    /** Takes, or gives back, as much as leaves this many MiB free. */
    public void leave(int mebibytes) {
        free();
        long excess = ballast.getParent().toFile().getUsableSpace() - ((long) mebibytes << 20);
        assertThat(Tools.succeeds("fallocate", "--length", Long.toString(excess), ballast.toString()))
                .isTrue();
    }

    public void free() {
        Unchecked.get(() -> Files.deleteIfExists(ballast));
    }

    /** Leaves a copy of its files at the mount point, for whoever looks into a failure. */
    @Override
    public void close() {
        if (holder.isAlive()) {
            free();
            Tools.succeeds("cp", "-R", "--sparse=always", fromOutside(mountPoint) + "/.", mountPoint.toString());
        }
        holder.destroyForcibly();
    }
}
