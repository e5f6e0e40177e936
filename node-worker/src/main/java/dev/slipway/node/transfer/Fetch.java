package dev.slipway.node.transfer;

import dev.slipway.schemas.plan.Locations;
import dev.slipway.schemas.plan.Source;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A request for an artifact.
 *
 * @param credential the content of the {@code auth} secret: {@code user:password}, or a bearer token
 * @param stallTimeout how long the download may go without getting further than before
 */
public record Fetch(Source source, @Nullable String credential, Access access, Peers peers, Duration stallTimeout) {

    @Override
    public String toString() {
        return Locations.redact(source.getLocation());
    }
}
