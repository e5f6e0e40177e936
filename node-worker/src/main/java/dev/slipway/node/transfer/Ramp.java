package dev.slipway.node.transfer;

import java.time.Duration;

/**
 * How many connections one source gets. They are doubled for as long as that makes it faster. A doubling that gains nothing is taken
 * back, and tried again ever more rarely. Times are nanoseconds of one clock. Not for several threads.
 */
final class Ramp {
    static final int AT_FIRST = 8;
    private static final double GAIN = 1.3;
    private static final long SHORTEST_TRIAL = Duration.ofMillis(120).toNanos();

    /** A new connection takes a few round trips to get up to speed. */
    private static final int ROUND_TRIPS = 4;

    /** Below this for each connection, it is the link that is thin, and more would only fill its queue. */
    private static final double SLOWEST_WORTH_DOUBLING = 48 << 10;

    private final int most;
    private int allowed;

    /** The number before the last doubling and its rate, which is 0 unless that doubling is on trial. */
    private int before;

    private double rateBefore;

    private boolean measuring;
    private long measuringSince;
    private long bytesThen;
    private long trial = SHORTEST_TRIAL;
    private boolean hasStalled;
    private boolean objected;

    Ramp(int most) {
        this.most = most;
        allowed = Math.min(AT_FIRST, most);
        before = allowed;
    }

    int allowed() {
        return allowed;
    }

    /** Into how many pieces to cut what is missing, so that connections which are yet to come find some. */
    int shares() {
        return hasStalled || objected ? allowed : most;
    }

    /**
     * @param received from the source so far
     * @param answered its connections on which bytes are coming
     * @param roundTrip how long it takes to answer
     */
    void observe(long now, long received, int answered, long roundTrip) {
        if (!measuring) {
            measuring = !objected && answered == allowed;
            measuringSince = now;
            bytesThen = received;
        } else if (now - measuringSince >= Math.max(trial, ROUND_TRIPS * roundTrip)) {
            measuring = false;
            judge((received - bytesThen) * 1e9 / (now - measuringSince));
        }
    }

    /** It has refused a connection, or one has fallen silent. */
    void object() {
        objected |= allowed > AT_FIRST;
        allowed = objected ? Math.max(AT_FIRST, allowed / 2) : allowed;
        measuring = false;
    }

    private void judge(double rate) {
        boolean gained = rate >= GAIN * rateBefore;
        boolean doubles = gained && allowed < most && rate / allowed >= SLOWEST_WORTH_DOUBLING;
        int next = doubles ? Math.min(most, 2 * allowed) : gained ? allowed : before;
        before = allowed;
        allowed = next;
        rateBefore = doubles ? rate : 0;
        if (!doubles) {
            hasStalled = true;
            trial *= ROUND_TRIPS;
        }
    }
}
