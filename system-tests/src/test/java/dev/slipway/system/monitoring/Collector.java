package dev.slipway.system.monitoring;

import com.sun.net.httpserver.HttpServer;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.trace.v1.Status;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;

/** An OTLP/HTTP collector on loopback. It takes spans only from those who send its key. */
final class Collector implements AutoCloseable {

    record Span(
            String service,
            String trace,
            String id,
            String parent,
            String name,
            Duration took,
            Map<String, String> attributes,
            Status status) {}

    private final List<Span> spans = new CopyOnWriteArrayList<>();
    private final HttpServer server;

    Collector() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
        server.createContext("/v1/traces", exchange -> {
            boolean known = "open-sesame".equals(exchange.getRequestHeaders().getFirst("x-key"));
            if (known) {
                take(ExportTraceServiceRequest.parseFrom(exchange.getRequestBody()));
            }
            exchange.sendResponseHeaders(known ? 200 : 401, -1);
            exchange.close();
        });
        server.start();
    }

    /** The arguments that make a service send its spans here. */
    List<String> settings() {
        return List.of(
                "--slipway.tracing.endpoint=http://127.0.0.1:"
                        + server.getAddress().getPort(),
                "--slipway.tracing.headers.x-key=open-sesame");
    }

    List<Span> spans() {
        return List.copyOf(spans);
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void take(ExportTraceServiceRequest request) {
        HexFormat hex = HexFormat.of();
        for (var resource : request.getResourceSpansList()) {
            String service = texts(resource.getResource().getAttributesList()).get("service.name");
            resource.getScopeSpansList().stream()
                    .flatMap(scope -> scope.getSpansList().stream())
                    .forEach(span -> spans.add(new Span(
                            service,
                            hex.formatHex(span.getTraceId().toByteArray()),
                            hex.formatHex(span.getSpanId().toByteArray()),
                            hex.formatHex(span.getParentSpanId().toByteArray()),
                            span.getName(),
                            Duration.ofNanos(span.getEndTimeUnixNano() - span.getStartTimeUnixNano()),
                            texts(span.getAttributesList()),
                            span.getStatus())));
        }
    }

    private static Map<String, String> texts(List<KeyValue> attributes) {
        return attributes.stream()
                .collect(Collectors.toMap(
                        KeyValue::getKey, attribute -> attribute.getValue().getStringValue()));
    }
}
