package dev.slipway.node.driver.detached;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What all processes had used at one moment. A family is a process, its descendants, and the session that it leads. */
public final class ProcessUsage {

    private static final double TICKS_PER_SECOND = 100;
    private static final Pattern SHARE = Pattern.compile("^Pss: +(\\d+) kB", Pattern.MULTILINE);
    private static final Pattern RESIDENT = Pattern.compile("^VmRSS:\\s+(\\d+) kB", Pattern.MULTILINE);

    private final long takenAt = System.nanoTime();
    private final Map<Long, ProcessFacts> byPid = new HashMap<>();
    private final Map<Long, List<Long>> below = new HashMap<>();

    private ProcessUsage() {}

    public static ProcessUsage now() {
        var usage = new ProcessUsage();
        ProcessFacts.all().forEach(facts -> {
            usage.byPid.put(facts.pid(), facts);
            Stream.of(facts.parent(), facts.session())
                    .forEach(above -> usage.below
                            .computeIfAbsent(above, none -> new ArrayList<>())
                            .add(facts.pid()));
        });
        return usage;
    }

    public Duration age() {
        return Duration.ofNanos(System.nanoTime() - takenAt);
    }

    public double coresSince(ProcessUsage before, long pid) {
        return Math.max(0, ticks(pid) - before.ticks(pid)) / TICKS_PER_SECOND / ((takenAt - before.takenAt) / 1e9);
    }

    /** Shared pages count in part. Of another user's processes, only the whole that is resident can be read. */
    public long memoryBytes(long pid) {
        return family(pid).stream()
                .mapToLong(member -> kibibytes(SHARE, member, "smaps_rollup")
                                .or(() -> kibibytes(RESIDENT, member, "status"))
                                .orElse(0L)
                        << 10)
                .sum();
    }

    private long ticks(long pid) {
        return family(pid).stream()
                .map(byPid::get)
                .filter(Objects::nonNull)
                .mapToLong(ProcessFacts::cpuTicks)
                .sum();
    }

    private Set<Long> family(long pid) {
        Set<Long> family = new HashSet<>();
        Deque<Long> next = new ArrayDeque<>(List.of(pid));
        while (!next.isEmpty()) {
            Long member = next.remove();
            if (family.add(member)) {
                next.addAll(below.getOrDefault(member, List.of()));
            }
        }
        return family;
    }

    private static Optional<Long> kibibytes(Pattern figure, long pid, String file) {
        return figure.matcher(ProcessFacts.read(pid, file))
                .results()
                .findFirst()
                .map(found -> Long.valueOf(found.group(1)));
    }
}
