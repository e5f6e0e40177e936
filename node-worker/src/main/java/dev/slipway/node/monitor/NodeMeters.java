package dev.slipway.node.monitor;

import dev.slipway.node.control.ControlPlane;
import dev.slipway.node.transfer.Traffic;
import dev.slipway.node.transfer.Traffic.Source;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.telemetry.Meters;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** Reads figures that the worker keeps anyway. A worker that nobody scrapes never builds a registry. */
final class NodeMeters {

    private final Meters meters;
    private final Traffic traffic;
    private final ControlPlane assignments;
    private boolean registered;

    NodeMeters(Meters meters, Traffic traffic, ControlPlane assignments) {
        this.meters = meters;
        this.traffic = traffic;
        this.assignments = assignments;
    }

    /** Only the first call does anything. */
    void register() {
        if (registered) {
            return;
        }
        registered = true;
        MeterRegistry registry = meters.registry();
        for (Source source : Source.values()) {
            Tags tags = Tags.of("source", source.name().toLowerCase(Locale.ROOT));
            FunctionCounter.builder("slipway.artifact.fetches", traffic, all -> all.fetches(source))
                    .description("Artifacts obtained, by where most of their bytes came from")
                    .tags(tags)
                    .register(registry);
            if (source != Source.CACHE) {
                FunctionCounter.builder("slipway.download.bytes", traffic, all -> all.bytes(source))
                        .description("Bytes of artifacts received")
                        .tags(tags)
                        .register(registry);
            }
        }
        FunctionCounter.builder("slipway.delta.saved.bytes", traffic, Traffic::savedBytes)
                .description("Bytes that deltas have spared this node")
                .register(registry);
        Map.<String, ToDoubleFunction<Traffic>>of("applied", Traffic::deltas, "failed", Traffic::failedDeltas)
                .forEach((outcome, count) -> FunctionCounter.builder("slipway.delta.fetches", traffic, count)
                        .description("Deltas that were fetched, by whether they gave the artifact")
                        .tag("outcome", outcome)
                        .register(registry));
        if (assignments.lag().isPresent()) {
            Gauge.builder(Meters.LAG, () -> assignments.lag().orElseThrow())
                    .description(Meters.LAG_DESCRIPTION)
                    .tags("consumer", "node", "topic", Topics.ASSIGNMENTS.name())
                    .register(registry);
        }
    }
}
