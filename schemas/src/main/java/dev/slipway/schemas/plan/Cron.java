package dev.slipway.schemas.plan;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.scheduling.support.CronExpression;

/**
 * A schedule, read as cron reads one. A time of day comes once on each day, whatever summer time does to it, while a
 * schedule for every hour follows the hours as they pass. If it names both days of the month and of the week, either will do.
 */
public final class Cron {

    private static final int HOUR = 2;
    private static final int DAY_OF_MONTH = 3;
    private static final int DAY_OF_WEEK = 5;

    private final List<CronExpression> alternatives;
    private final boolean everyHour;
    private final ZoneId zone;

    /** @param text five fields, six with seconds, or a name such as {@code @daily}. Anything else is an illegal argument */
    public Cron(String text, ZoneId zone) {
        this.zone = zone;
        List<String> fields = new ArrayList<>(List.of(text.strip().split("\\h+")));
        if (fields.size() == 5) {
            fields.add(0, "0");
        }
        boolean named = fields.size() != 6;
        everyHour = named
                ? text.toLowerCase(Locale.ROOT).contains("hourly")
                : fields.get(HOUR).startsWith("*");
        boolean either = !named && isRestricted(fields.get(DAY_OF_MONTH)) && isRestricted(fields.get(DAY_OF_WEEK));
        alternatives = (either
                        ? Stream.of(opened(fields, DAY_OF_MONTH), opened(fields, DAY_OF_WEEK))
                        : Stream.of(fields))
                .map(each -> CronExpression.parse(String.join(" ", each)))
                .toList();
    }

    /** Empty if it never fires. */
    public Optional<Instant> after(Instant time) {
        return alternatives.stream()
                .flatMap(expression -> after(time, expression).stream())
                .min(Comparator.naturalOrder());
    }

    private Optional<Instant> after(Instant time, CronExpression expression) {
        if (everyHour) {
            return Optional.ofNullable(expression.next(time.atZone(zone))).map(ZonedDateTime::toInstant);
        }
        // A time that the clock skips comes an hour late, and one that it repeats counts the first time.
        LocalDateTime local = expression.next(LocalDateTime.ofInstant(time, zone));
        while (local != null && !local.atZone(zone).toInstant().isAfter(time)) {
            local = expression.next(local);
        }
        return Stream.concat(Stream.ofNullable(local), skippedAndStillToCome(time, expression).stream())
                .map(found -> found.atZone(zone).toInstant())
                .min(Comparator.naturalOrder());
    }

    private Optional<LocalDateTime> skippedAndStillToCome(Instant time, CronExpression expression) {
        return Optional.ofNullable(zone.getRules().previousTransition(time.plusNanos(1)))
                .filter(ZoneOffsetTransition::isGap)
                .flatMap(gap -> Optional.ofNullable(
                                expression.next(LocalDateTime.ofInstant(time, gap.getOffsetBefore())))
                        .filter(found -> found.isBefore(gap.getDateTimeAfter())));
    }

    private static boolean isRestricted(String field) {
        return !field.startsWith("*") && !field.equals("?");
    }

    private static List<String> opened(List<String> fields, int index) {
        List<String> copy = new ArrayList<>(fields);
        copy.set(index, "*");
        return copy;
    }
}
