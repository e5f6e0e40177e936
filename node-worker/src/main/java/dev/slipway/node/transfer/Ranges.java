package dev.slipway.node.transfer;

import dev.slipway.origin.Range;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** A set of byte positions, kept as ranges that neither overlap nor touch. Not for several threads. */
final class Ranges {

    private final NavigableMap<Long, Long> endByStart = new TreeMap<>();
    private long size;

    static Ranges of(List<Range> ranges) {
        var set = new Ranges();
        ranges.forEach(set::add);
        return set;
    }

    void add(Range range) {
        if (range.length() == 0) {
            return;
        }
        long start = range.start();
        long end = range.end();
        for (Map.Entry<Long, Long> near = endByStart.floorEntry(end);
                near != null && near.getValue() >= start;
                near = endByStart.floorEntry(end)) {
            start = Math.min(start, near.getKey());
            end = Math.max(end, near.getValue());
            size -= near.getValue() - near.getKey();
            endByStart.remove(near.getKey());
        }
        endByStart.put(start, end);
        size += end - start;
    }

    long size() {
        return size;
    }

    /** One past the highest position. */
    long end() {
        return endByStart.isEmpty() ? 0 : endByStart.lastEntry().getValue();
    }

    /** The first position at or after {@code from} that is not in the set. */
    long nextMissing(long from) {
        Map.Entry<Long, Long> before = endByStart.floorEntry(from);
        return before == null ? from : Math.max(from, before.getValue());
    }

    /** The first position at or after {@code from} that is in the set, or {@code Long.MAX_VALUE}. */
    long nextPresent(long from) {
        if (nextMissing(from) > from) {
            return from;
        }
        Long next = endByStart.higherKey(from);
        return next == null ? Long.MAX_VALUE : next;
    }

    Optional<Range> firstWithin(Range window) {
        long start = nextPresent(window.start());
        return start >= window.end()
                ? Optional.empty()
                : Optional.of(new Range(start, Math.min(window.end(), nextMissing(start))));
    }

    List<Range> gapsWithin(Range window) {
        List<Range> gaps = new ArrayList<>();
        long start = nextMissing(window.start());
        while (start < window.end()) {
            long end = Math.min(window.end(), nextPresent(start));
            gaps.add(new Range(start, end));
            start = nextMissing(end);
        }
        return gaps;
    }

    List<Range> toList() {
        return endByStart.entrySet().stream()
                .map(range -> new Range(range.getKey(), range.getValue()))
                .toList();
    }
}
