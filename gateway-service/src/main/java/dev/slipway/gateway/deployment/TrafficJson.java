package dev.slipway.gateway.deployment;

import dev.slipway.schemas.status.TrafficComparison;
import dev.slipway.schemas.status.TrafficFigures;
import dev.slipway.schemas.status.TrafficVerdict;
import io.swagger.v3.oas.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

@Schema(name = "TrafficComparison")
public record TrafficJson(String workload, FiguresJson canary, FiguresJson baseline, TrafficVerdict verdict) {
    @Schema(name = "TrafficFigures")
    public record FiguresJson(
            long requests,
            long errors,
            @Nullable Long p50Millis,
            @Nullable Long p99Millis) {
        static FiguresJson of(TrafficFigures figures) {
            return new FiguresJson(
                    figures.getRequests(), figures.getErrors(), figures.getP50Millis(), figures.getP99Millis());
        }
    }

    static TrafficJson of(TrafficComparison comparison) {
        return new TrafficJson(
                comparison.getWorkload(),
                FiguresJson.of(comparison.getCanary()),
                FiguresJson.of(comparison.getBaseline()),
                comparison.getVerdict());
    }
}
