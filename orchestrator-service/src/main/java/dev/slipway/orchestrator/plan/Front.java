package dev.slipway.orchestrator.plan;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How the nodes' proxies serve a port. {@code plan.avdl} says what each field means. */
public record Front(
        @Nullable Integer stable,
        List<String> hosts,
        @Nullable String certificate,
        List<String> servedOn,
        Mode proxy) {
    public enum Mode {
        UNKNOWN,
        TCP,
        HTTP,
        H2C
    }

    /** What no other environment can have at the same time. */
    public Stream<String> claims() {
        return Stream.concat(Stream.ofNullable(stable).map(String::valueOf), hosts.stream());
    }
}
