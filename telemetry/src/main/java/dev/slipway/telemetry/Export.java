package dev.slipway.telemetry;

import io.opentelemetry.exporter.otlp.http.trace.OtlpHttpSpanExporter;
import io.opentelemetry.sdk.resources.Resource;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.BatchSpanProcessor;
import io.opentelemetry.sdk.trace.samplers.Sampler;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** The only class that touches OpenTelemetry's SDK, so that none of it is loaded while tracing is off. */
final class Export {

    private static final Duration DELAY = Duration.ofSeconds(1);
    private static final Duration FAREWELL = Duration.ofSeconds(2);

    private Export() {}

    /** Spans wait in a bounded queue, and are dropped when it is full: a collector that is away holds nothing up. */
    static Tracing start(TracingSettings settings, String service) {
        var exporter = OtlpHttpSpanExporter.builder().setEndpoint(settings.url());
        settings.headers().forEach(exporter::addHeader);
        SdkTracerProvider provider = SdkTracerProvider.builder()
                .setResource(Resource.getDefault().toBuilder()
                        .put("service.name", service)
                        .build())
                .setSampler(Sampler.parentBased(Sampler.traceIdRatioBased(settings.sampleRatio())))
                .addSpanProcessor(BatchSpanProcessor.builder(exporter.build())
                        .setScheduleDelay(DELAY)
                        .build())
                .build();
        return new Tracing(
                provider.get("dev.slipway"),
                () -> provider.shutdown().join(FAREWELL.toMillis(), TimeUnit.MILLISECONDS));
    }
}
