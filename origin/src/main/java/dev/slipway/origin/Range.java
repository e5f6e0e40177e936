package dev.slipway.origin;

/** The bytes from {@code start} up to, but not including, {@code end}. */
public record Range(long start, long end) {

    public Range {
        if (start < 0 || end < start) {
            throw new IllegalArgumentException("expected a range and found " + start + " to " + end);
        }
    }

    public long length() {
        return end - start;
    }

    public Range first(long bytes) {
        return length() <= bytes ? this : new Range(start, start + bytes);
    }

    public boolean overlaps(Range other) {
        return start < other.end && other.start < end;
    }
}
