package dev.slipway.node;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The settings under {@code slipway.node}, which docs/nodes.md explains.
 *
 * @param catchUpPatience how long a worker that has just started waits for its assignments before it restarts
 *     workloads on the journal's word alone
 */
@ConfigurationProperties("slipway.node")
public record NodeSettings(
        @DefaultValue("") String id,
        String dataDir,
        @Nullable String secretsDir,
        @DefaultValue Map<String, String> labels,
        @Nullable String advertiseHost,
        @Nullable String listenHost,
        boolean allowProcesses,
        @DefaultValue("true") boolean allowContainers,
        boolean stopWorkloadsOnExit,
        @DefaultValue("true") boolean useCgroups,
        @DefaultValue("5s") Duration heartbeatInterval,
        @DefaultValue("10s") Duration catchUpPatience,
        @DefaultValue("4") int maxPreparations,
        @DefaultValue Offer capacity,
        @DefaultValue PortRange ports,
        @DefaultValue Checks health,
        @DefaultValue BackOff restart,
        @DefaultValue Output output) {

    private static final Pattern DNS_LABEL = Pattern.compile("[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?");

    public NodeSettings {
        expect(DNS_LABEL.matcher(id).matches(), "id", "a DNS label such as edge-1", "'" + id + "'");
        expect(maxPreparations > 0, "max-preparations", "at least 1", maxPreparations);
        expectPositive("heartbeat-interval", heartbeatInterval);
    }

    public Path dataFolder() {
        return Path.of(dataDir).toAbsolutePath().normalize();
    }

    public String advertiseHostOrLoopback() {
        return requireNonNullElse(advertiseHost, "127.0.0.1");
    }

    public Path secretsFolder() {
        return secretsDir == null ? dataFolder().resolve("secrets") : Path.of(secretsDir);
    }

    /** What workloads may reserve, in cores and in a size as plans write it. Null stands for all of the machine's. */
    public record Offer(@Nullable Double cpu, @Nullable String memory) {

        public Offer {
            expect(cpu == null || cpu > 0, "capacity.cpu", "a number of cores above 0", cpu);
            if (memory != null) {
                bytes("capacity.memory", memory);
            }
        }

        public OptionalLong memoryBytes() {
            return memory == null ? OptionalLong.empty() : OptionalLong.of(bytes("capacity.memory", memory));
        }
    }

    /** Dynamic ports. The default lies below the range that Linux takes for outgoing connections. */
    public record PortRange(
            @DefaultValue("20000") int from,
            @DefaultValue("32000") int to) {

        public PortRange {
            expect(0 < from && from <= to && to <= 65535, "ports", "a range within 1 to 65535", from + " to " + to);
        }
    }

    /** Health checks of a workload that has come up. */
    public record Checks(
            @DefaultValue("5s") Duration interval,
            @DefaultValue("2s") Duration timeout,
            @DefaultValue("3") int failures) {

        public Checks {
            expectPositive("health.interval", interval);
            expectPositive("health.timeout", timeout);
            expect(failures > 0, "health.failures", "at least 1", failures);
        }
    }

    /** The pause before a restart, which doubles from the first to the longest. */
    public record BackOff(
            @DefaultValue("250ms") Duration firstPause,
            @DefaultValue("30s") Duration longestPause) {

        public BackOff {
            expectPositive("restart.first-pause", firstPause);
            expectPositive("restart.longest-pause", longestPause);
        }

        /** A service that stays up for this long starts over with the first pause, and is in no crash loop. */
        public Duration stablePeriod() {
            return longestPause.multipliedBy(2);
        }
    }

    /** Limits for each instance: how much output is shipped a second, and how much waits on disk. */
    public record Output(
            @DefaultValue("256Ki") String rate,
            @DefaultValue("8Mi") String maxSize) {

        public Output {
            bytes("output.rate", rate);
            bytes("output.max-size", maxSize);
        }

        public long bytesPerSecond() {
            return bytes("output.rate", rate);
        }

        public long maxBytes() {
            return bytes("output.max-size", maxSize);
        }
    }

    /** Spring's own sizes read {@code MB} as binary and do not know {@code Mi}, which would surprise who writes plans. */
    private static long bytes(String name, String size) {
        Matcher parts = Pattern.compile("(\\d+(?:\\.\\d+)?) ?(?:([KMGT])(I)?)?B?")
                .matcher(size.strip().toUpperCase(Locale.ROOT));
        expect(parts.matches(), name, "a size such as 512Mi or 4G", size);
        int power = parts.group(2) == null ? 0 : "KMGT".indexOf(parts.group(2)) + 1;
        long bytes =
                (long) (Double.parseDouble(parts.group(1)) * Math.pow(parts.group(3) == null ? 1000 : 1024, power));
        expect(bytes > 0, name, "a size above 0", size);
        return bytes;
    }

    private static void expectPositive(String name, Duration duration) {
        expect(duration.toMillis() > 0, name, "a duration above 0", duration);
    }

    private static void expect(boolean holds, String name, String expected, @Nullable Object found) {
        if (!holds) {
            throw new IllegalArgumentException(
                    "expected slipway.node." + name + " to be " + expected + " and found " + found);
        }
    }
}
