package dev.slipway.gateway.access;

import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.Limit;
import java.util.HashMap;
import java.util.Map;

/** How many of something there may be at once, in all and for each token. Safe for many threads. */
public final class Quota {

    public record Bound(Limit limit, int most) {}

    private final String things;
    private final Bound inAll;
    private final Bound perToken;
    private final Map<String, Integer> takenByAccount = new HashMap<>();
    private int taken;

    /** @param things what is counted, as a refusal calls them */
    public Quota(String things, Bound inAll, Bound perToken) {
        this.things = things;
        this.inAll = inAll;
        this.perToken = perToken;
    }

    /** Throws a 429 if there is no place left. */
    public synchronized Place take(Caller caller) {
        if (takenByAccount.getOrDefault(caller.account(), 0) >= perToken.most()) {
            throw reached("The token of " + caller.subject(), perToken);
        }
        if (taken >= inAll.most()) {
            throw reached("This gateway", inAll);
        }
        taken++;
        takenByAccount.merge(caller.account(), 1, Integer::sum);
        return new Place(caller.account());
    }

    public synchronized int taken() {
        return taken;
    }

    private ApiException reached(String who, Bound bound) {
        return ApiException.tooMany(
                bound.limit(), "%s has reached its limit of %d %s.".formatted(who, bound.most(), things));
    }

    /** One of the things. Closing it a second time does nothing. */
    public final class Place implements AutoCloseable {

        private final String account;
        private boolean closed;

        private Place(String account) {
            this.account = account;
        }

        @Override
        public void close() {
            synchronized (Quota.this) {
                if (!closed) {
                    closed = true;
                    taken--;
                    takenByAccount.computeIfPresent(account, (key, count) -> count == 1 ? null : count - 1);
                }
            }
        }
    }
}
