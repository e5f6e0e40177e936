package dev.slipway.orchestrator.environment;

import dev.slipway.schemas.plan.BuildNumbers;
import dev.slipway.schemas.request.Announcement;
import dev.slipway.schemas.store.StoredEnvironment;
import dev.slipway.schemas.view.Following;
import dev.slipway.schemas.view.LastBuild;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The newest builds that an environment has had of each artifact, by which a late announcement is told from news. */
record AnnouncementOrder(StoredEnvironment stored) {

    /** For each artifact. The environment's record is read for every event, so it must stay small. */
    private static final int JOBS_REMEMBERED = 8;

    Following following(String artifact) {
        return new Following(artifact, stored.getSequences().get(artifact), lastBuilds(artifact), null);
    }

    /** Empty if it is news. */
    Optional<String> whyLate(Announcement announcement) {
        Long sequence = announcement.getSequence();
        Long highest = BuildNumbers.highest(following(announcement.getName()), announcement)
                .orElse(null);
        if (sequence != null && highest != null && sequence <= highest) {
            return Optional.of("Build " + sequence + " is not newer than build " + highest);
        }
        Long time = announcement.getHappenedAtMicros();
        Long latest = stored.getAnnouncedAtMicros().get(announcement.getName());
        return time != null && latest != null && time < latest
                ? Optional.of("A later build has been announced already")
                : Optional.empty();
    }

    /** For one that is news. */
    void note(Announcement announcement) {
        String name = announcement.getName();
        Long time = announcement.getHappenedAtMicros();
        if (time != null) {
            stored.getAnnouncedAtMicros().put(name, time);
        }
        Long sequence = announcement.getSequence();
        String job = announcement.getJob();
        if (sequence != null && job == null) {
            stored.getSequences().put(name, sequence);
        } else if (sequence != null && job != null) {
            Stream<LastBuild> others =
                    lastBuilds(name).stream().filter(last -> !last.getJob().equals(job));
            stored.getLastBuilds()
                    .put(
                            name,
                            Stream.concat(Stream.of(new LastBuild(job, sequence, null)), others)
                                    .limit(JOBS_REMEMBERED)
                                    .toList());
        }
    }

    void forgetAllBut(Set<String> artifacts) {
        stored.getSequences().keySet().retainAll(artifacts);
        stored.getLastBuilds().keySet().retainAll(artifacts);
        stored.getAnnouncedAtMicros().keySet().retainAll(artifacts);
    }

    private List<LastBuild> lastBuilds(String artifact) {
        return stored.getLastBuilds().getOrDefault(artifact, List.of());
    }
}
