package dev.slipway.gateway.http;

import java.util.Locale;

/** What a 429 is about. Each is a setting under {@code slipway.gateway.limits}. */
public enum Limit {
    REQUESTS_PER_SECOND,
    OPEN_STREAMS,
    OPEN_STREAMS_PER_TOKEN,
    BODIES,
    BODIES_PER_TOKEN,
    UPLOADS,
    UPLOADS_PER_TOKEN,
    TUNNELS,
    TUNNELS_PER_TOKEN,
    QUEUED_DEPLOYMENTS,
    OPEN_SESSIONS;

    String setting() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
