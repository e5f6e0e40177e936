package dev.slipway.model;

import dev.slipway.schemas.plan.Cron;
import dev.slipway.schemas.plan.Job;
import dev.slipway.schemas.plan.Mount;
import dev.slipway.schemas.plan.Overlap;
import dev.slipway.schemas.plan.Schedule;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads what only a job has. */
final class JobReader {

    private static final Pattern MOUNTED = Pattern.compile("([a-z0-9-]{1,63})(?:/(\\d{1,6}))?/([\\w-]{1,63})");
    private static final int MOST_RETRIES = 100;

    private JobReader() {}

    static Job read(Section fields) {
        return new Job(
                fields.get("schedule").flatMap(JobReader::schedule).orElse(null),
                fields.get("timeout").flatMap(Field::positiveMillis).orElse(null),
                fields.get("retries")
                        .flatMap(retries -> retries.integer(0, MOST_RETRIES))
                        .orElse(0),
                mounts(fields.getOrBlank("mounts")));
    }

    /** As a plan names it. */
    static String keyOf(Mount mount) {
        return mount.getWorkload() + (mount.getReplica() == 0 ? "" : "/" + mount.getReplica()) + "/"
                + mount.getVolume();
    }

    private static Optional<Schedule> schedule(Field field) {
        if (field.node() instanceof Node.Scalar) {
            return cron(field).map(cron -> Schedule.newBuilder().setCron(cron).build());
        }
        Section schedule = field.section("{cron: \"0 3 * * *\"}", List.of("cron", "timeZone", "overlap"));
        if (schedule.lacks("cron")) {
            field.fault("expected 'cron', such as \"0 3 * * *\" for every night at three");
        }
        String zone = schedule.get("timeZone").flatMap(JobReader::zone).orElse("UTC");
        Overlap overlap = schedule.get("overlap")
                .flatMap(choice -> choice.oneOf(List.of(Overlap.SKIP, Overlap.ALLOW, Overlap.REPLACE)))
                .orElse(Overlap.SKIP);
        return schedule.get("cron").flatMap(JobReader::cron).map(cron -> new Schedule(cron, zone, overlap));
    }

    private static Optional<String> cron(Field field) {
        return field.word().map(word -> word.replaceAll("\\h+", " ")).flatMap(text -> {
            try {
                return new Cron(text, ZoneOffset.UTC).after(Instant.EPOCH).isPresent()
                        ? Optional.of(text)
                        : field.refuse(Excerpts.quoted(text) + " never fires, since no day fits it");
            } catch (IllegalArgumentException e) {
                int fields = text.split(" ").length;
                return field.refuse(
                        fields == 5 || fields == 6
                                ? "cannot read " + Excerpts.quoted(text) + ": "
                                        + Excerpts.of(String.valueOf(e.getMessage())
                                                .replaceFirst("(?s) in cron expression.*", "")
                                                .replace(":", ""))
                                : "expected minute, hour, day, month and weekday, such as \"0 3 * * *\", or one of @hourly, @daily, @weekly, @monthly and @yearly");
            }
        });
    }

    private static Optional<String> zone(Field field) {
        Set<String> zones = ZoneId.getAvailableZoneIds();
        return field.word()
                .flatMap(word -> zones.stream()
                        .filter(word::equalsIgnoreCase)
                        .findFirst()
                        .or(() -> field.refuse("unknown time zone " + Excerpts.quoted(word) + "; "
                                + Suggestions.nearest(word, zones)
                                        .map(nearest -> "did you mean '" + nearest + "'?")
                                        .orElse("expected one such as Europe/Berlin"))));
    }

    private static List<Mount> mounts(Field field) {
        List<Mount> mounts = field.map("{db/data: /data}", JobReader::mount).values().stream()
                .sorted(Comparator.comparing(Mount::getVolume))
                .toList();
        if (mounts.stream()
                        .map(mount -> mount.getWorkload() + "/" + mount.getReplica())
                        .distinct()
                        .count()
                > 1) {
            field.fault("expected the volumes of one replica, since a job runs on one node");
        }
        return mounts;
    }

    private static Optional<Mount> mount(String key, Field path) {
        Matcher parts = MOUNTED.matcher(key);
        if (!parts.matches()) {
            return path.refuse("expected WORKLOAD/VOLUME or WORKLOAD/REPLICA/VOLUME, found " + Excerpts.quoted(key));
        }
        int replica = parts.group(2) == null ? 0 : Integer.parseInt(parts.group(2));
        return path.word().map(word -> new Mount(parts.group(1), replica, parts.group(3), word));
    }
}
