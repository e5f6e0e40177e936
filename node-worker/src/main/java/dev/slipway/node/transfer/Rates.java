package dev.slipway.node.transfer;

import dev.slipway.delta.Offer;
import dev.slipway.node.journal.AvroFile;
import dev.slipway.origin.Url;
import dev.slipway.schemas.cache.Throughput;
import dev.slipway.schemas.cache.Throughputs;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** How fast each place has lately been, which is remembered over a restart. Thread-safe. */
final class Rates {
    private static final Logger log = LoggerFactory.getLogger(Rates.class);
    private static final int MOST_PLACES = 256;
    private static final Duration MANY_ROUND_TRIPS = Duration.ofSeconds(3);

    /** Stands in for a hub that has not been measured, since it is likely beyond the same link as the others. */
    private static final String ANY_HUB = "";

    private final Path file;
    private final Pace pace;
    private final Map<String, Throughput> byPlace = new HashMap<>();

    Rates(Path file, Pace pace) {
        this.file = file;
        this.pace = pace;
        AvroFile.readIfWhole(file, Throughputs.class).ifPresent(saved -> byPlace.putAll(saved.getByPlace()));
    }

    Pace pace() {
        return pace;
    }

    /** In bytes a second. Empty if nothing is known of it. */
    synchronized OptionalLong of(Candidate source) {
        Throughput known = byPlace.getOrDefault(placeOf(source), source.peer() ? null : byPlace.get(ANY_HUB));
        long measured = known == null ? Long.MAX_VALUE : known.getBytes() * 1000 / Math.max(1, known.getMillis());
        long rate = Math.min(measured, pace.bytesPerSecond());
        return rate == Long.MAX_VALUE ? OptionalLong.empty() : OptionalLong.of(Math.max(1, rate));
    }

    /** A short download measures the round trip and not the rate, so it counts for nothing. */
    synchronized void record(Candidate source, long bytes, Duration time) {
        if (bytes < Offer.SMALLEST_FILE && time.compareTo(MANY_ROUND_TRIPS) < 0) {
            return;
        } else if (byPlace.size() >= MOST_PLACES) {
            byPlace.clear();
        }
        for (String place : source.peer() ? List.of(placeOf(source)) : List.of(placeOf(source), ANY_HUB)) {
            byPlace.merge(
                    place,
                    new Throughput(bytes, time.toMillis()),
                    (old, latest) -> new Throughput(
                            old.getBytes() / 2 + latest.getBytes(), old.getMillis() / 2 + latest.getMillis()));
        }
        try {
            AvroFile.writeUnsynced(file, new Throughputs(byPlace));
        } catch (IOException e) {
            log.debug("Could not save the rates", e);
        }
    }

    private static String placeOf(Candidate source) {
        return Url.parse(source.origin().name())
                .map(url -> url.host() + ":" + url.port())
                .orElse(ANY_HUB);
    }
}
