package dev.slipway.orchestrator.run;

import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.plan.Job;
import dev.slipway.schemas.plan.Cron;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Where one job's schedule stands. It remembers which instants have had their run, and not only the last, so that a clock
 * which was far ahead for a while neither repeats one nor silences the schedule until it gets there again.
 *
 * @param lookedAt when {@code nextAt} was worked out
 * @param done the instants that have had their run are in these
 */
public record Timetable(String workload, Job.Schedule schedule, Instant nextAt, Instant lookedAt, List<Span> done) {

    private static final int MOST_SPANS = 8;

    /** Both ends belong to it. */
    public record Span(Instant first, Instant last) {

        boolean holds(Instant time) {
            return !time.isBefore(first) && !time.isAfter(last);
        }
    }

    static Timetable from(Instant now, String workload, Job.Schedule schedule, List<Span> done) {
        Cron cron = cronOf(schedule);
        Instant next = cron.after(now).orElse(Instance.NEVER);
        for (Span span : done) {
            next = span.holds(next) ? cron.after(span.last).orElse(Instance.NEVER) : next;
        }
        return new Timetable(workload, schedule, next, now, done);
    }

    /** The last instant up to now, given that {@code nextAt} is one. The search goes back, since an outage may have lasted long. */
    Instant latestDue(Instant now) {
        Cron cron = cronOf(schedule);
        Instant latest = nextAt;
        for (Duration back = Duration.ofSeconds(1);
                latest.equals(nextAt) && now.minus(back).isAfter(nextAt.minus(back.dividedBy(2)));
                back = back.multipliedBy(2)) {
            Instant from = Collections.max(List.of(nextAt, now.minus(back)));
            for (Optional<Instant> next = cron.after(from);
                    next.filter(time -> !time.isAfter(now)).isPresent();
                    next = cron.after(latest)) {
                latest = next.get();
            }
        }
        return latest;
    }

    boolean hasRun(Instant instant) {
        return done.stream().anyMatch(span -> span.holds(instant));
    }

    /** Once that instant has had its run. A span grows for as long as none is passed over. */
    Timetable after(Instant instant, Instant now) {
        List<Span> spans = new ArrayList<>(done);
        Optional<Span> adjoining = spans.stream()
                .filter(span -> cronOf(schedule).after(span.last).equals(Optional.of(instant)))
                .findFirst();
        adjoining.ifPresent(spans::remove);
        spans.add(new Span(adjoining.map(Span::first).orElse(instant), instant));
        spans.sort(Comparator.comparing(Span::first));
        if (spans.size() > MOST_SPANS) {
            Span oldest = spans.remove(0);
            spans.set(0, new Span(oldest.first, Collections.max(List.of(oldest.last, spans.get(0).last))));
        }
        return from(now, workload, schedule, List.copyOf(spans));
    }

    private static Cron cronOf(Job.Schedule schedule) {
        return new Cron(schedule.cron(), ZoneId.of(schedule.timeZone()));
    }
}
