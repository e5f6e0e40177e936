package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.status.Hold;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The newest builds that an environment has had of each artifact, by which a late announcement is told from news.
 *
 * @param sequences the highest build number, where no job was named
 * @param announcedBy the deployment that each of those was given
 * @param lastBuilds both for each of the last few jobs, the latest first
 * @param polled by workload, the last commit that its poll has found
 */
public record Builds(
        Map<String, Long> sequences,
        Map<String, String> announcedBy,
        Map<String, List<LastBuild>> lastBuilds,
        Map<String, Long> announcedAtMicros,
        List<Hold> holds,
        Map<String, String> polled) {

    static final Builds NONE = new Builds(Map.of(), Map.of(), Map.of(), Map.of(), List.of(), Map.of());

    /** For each artifact. */
    private static final int JOBS_REMEMBERED = 8;

    public record LastBuild(
            String job, long sequence, @Nullable String deploymentId) {}

    public List<LastBuild> lastBuildsOf(String artifact) {
        return lastBuilds.getOrDefault(artifact, List.of());
    }

    /** Empty if it is news. Numbers of different jobs are never compared. */
    public Optional<String> whyLate(Announcement announcement) {
        Long sequence = announcement.sequence();
        Long highest = announcement.job() == null
                ? sequences.get(announcement.name())
                : lastBuildsOf(announcement.name()).stream()
                        .filter(last -> last.job.equals(announcement.job()))
                        .map(LastBuild::sequence)
                        .findFirst()
                        .orElse(null);
        if (sequence != null && highest != null && sequence <= highest) {
            return Optional.of("Build " + sequence + " is not newer than build " + highest);
        }
        Long time = announcement.happenedAtMicros();
        Long latest = announcedAtMicros.get(announcement.name());
        return time != null && latest != null && time < latest
                ? Optional.of("A later build has been announced already")
                : Optional.empty();
    }

    /** For one that is news. */
    public Builds having(Announcement announcement, String deploymentId) {
        String name = announcement.name();
        Long sequence = announcement.sequence();
        String job = announcement.job();
        Map<String, Long> times = announcement.happenedAtMicros() == null
                ? announcedAtMicros
                : with(announcedAtMicros, name, announcement.happenedAtMicros());
        if (sequence == null) {
            return new Builds(sequences, announcedBy, lastBuilds, times, holds, polled);
        } else if (job == null) {
            return new Builds(
                    with(sequences, name, sequence),
                    with(announcedBy, name, deploymentId),
                    lastBuilds,
                    times,
                    holds,
                    polled);
        }
        List<LastBuild> byJob = Stream.concat(
                        Stream.of(new LastBuild(job, sequence, deploymentId)),
                        lastBuildsOf(name).stream().filter(last -> !last.job.equals(job)))
                .limit(JOBS_REMEMBERED)
                .toList();
        return new Builds(sequences, announcedBy, with(lastBuilds, name, byJob), times, holds, polled);
    }

    public Builds onlyOf(Set<String> artifacts) {
        return new Builds(
                only(sequences, artifacts),
                only(announcedBy, artifacts),
                only(lastBuilds, artifacts),
                only(announcedAtMicros, artifacts),
                holds,
                polled);
    }

    private static <T> Map<String, T> with(Map<String, T> map, String key, T value) {
        Map<String, T> copy = new TreeMap<>(map);
        copy.put(key, value);
        return Collections.unmodifiableMap(copy);
    }

    private static <T> Map<String, T> only(Map<String, T> map, Set<String> keys) {
        Map<String, T> copy = new TreeMap<>(map);
        copy.keySet().retainAll(keys);
        return Collections.unmodifiableMap(copy);
    }

    public Builds withHolds(List<Hold> holds) {
        return new Builds(sequences, announcedBy, lastBuilds, announcedAtMicros, holds, polled);
    }

    public Builds withPolled(Map<String, String> polled) {
        return new Builds(sequences, announcedBy, lastBuilds, announcedAtMicros, holds, polled);
    }
}
