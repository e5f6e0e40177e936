package dev.slipway.telemetry;

import java.util.Map;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Where spans go. docs/monitoring.md explains each setting.
 *
 * @param endpoint an OTLP/HTTP collector; empty switches tracing off
 * @param sampleRatio the share of requests without a trace context that start a trace
 */
@ConfigurationProperties("slipway.tracing")
record TracingSettings(
        @DefaultValue("") String endpoint,
        @DefaultValue Map<String, String> headers,
        @DefaultValue("1") double sampleRatio) {

    private static final String TRACES = "/v1/traces";

    TracingSettings {
        if (!endpoint.isEmpty() && !endpoint.matches("https?://[^/?#@\\s]+(/[^?#\\s]*)?")) {
            throw new IllegalArgumentException(
                    "expected slipway.tracing.endpoint to be an http or https URL without credentials or a query, such as http://collector:4318");
        }
        if (!(sampleRatio >= 0 && sampleRatio <= 1)) {
            throw new IllegalArgumentException(
                    "expected slipway.tracing.sample-ratio from 0 to 1 and found " + sampleRatio);
        }
    }

    /** Takes the collector's address with or without the path for traces. */
    String url() {
        String base = endpoint.replaceAll("/+$", "");
        return base.endsWith(TRACES) ? base : base + TRACES;
    }
}
