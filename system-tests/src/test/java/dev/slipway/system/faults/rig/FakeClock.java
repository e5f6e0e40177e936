package dev.slipway.system.faults.rig;

import dev.slipway.system.harness.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The wall clock of one process, set through libfaketime while it runs. Its monotonic clock is left alone. */
public final class FakeClock {

    private final Path file;

    public FakeClock(Path file) {
        this.file = file;
        shift(Duration.ZERO);
    }

    public static Optional<Path> library() {
        return Stream.of("x86_64-linux-gnu", "aarch64-linux-gnu", "")
                .map(machine -> Path.of("/usr/lib", machine, "faketime/libfaketimeMT.so.1"))
                .filter(Files::exists)
                .findFirst();
    }

    public Map<String, String> variables() {
        return Map.of(
                "LD_PRELOAD", library().orElseThrow().toString(),
                "FAKETIME_TIMESTAMP_FILE", file.toString(),
                "FAKETIME_CACHE_DURATION", "1",
                "FAKETIME_DONT_FAKE_MONOTONIC", "1",
                // With that fix, a JVM's timed waits return at once.
                "FAKETIME_FORCE_MONOTONIC_FIX", "0");
    }

    /** From the true time. Takes effect within two seconds. */
    public void shift(Duration offset) {
        Unchecked.get(() -> Files.move(
                Files.writeString(file.resolveSibling("next-clock"), "%+d%n".formatted(offset.toSeconds())),
                file,
                StandardCopyOption.ATOMIC_MOVE));
    }
}
