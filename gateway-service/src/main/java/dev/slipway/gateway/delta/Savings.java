package dev.slipway.gateway.delta;

import dev.slipway.delta.Offer;
import dev.slipway.telemetry.Meters;
import io.micrometer.core.instrument.Counter;
import org.springframework.stereotype.Component;

/** Counts what deltas spare links. Linked nodes are seldom scraped, so their share is counted here too. */
@Component
final class Savings {
    private final Counter toNodes;
    private final Counter fromClients;

    Savings(Meters meters) {
        toNodes = counter(meters, "download");
        fromClients = counter(meters, "upload");
    }

    void offered(Offer offer) {
        toNodes.increment((double) (offer.wholeBytes() - offer.bytes()));
    }

    void uploaded(long bytes, long wholeBytes) {
        fromClients.increment((double) Math.max(0, wholeBytes - bytes));
    }

    private static Counter counter(Meters meters, String direction) {
        return Counter.builder("slipway.gateway.delta.saved.bytes")
                .description(
                        "By how much the deltas that nodes were offered, or that clients sent, were smaller than their files")
                .tag("direction", direction)
                .register(meters.registry());
    }
}
