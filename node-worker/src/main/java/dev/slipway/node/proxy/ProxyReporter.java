package dev.slipway.node.proxy;

import dev.slipway.node.report.Reporter;
import dev.slipway.schemas.status.ProxyReport;
import dev.slipway.schemas.status.RouteReport;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Sends each environment's report when it says something new or has been asked for. Mere counts go once a second. */
final class ProxyReporter {
    private static final Duration BETWEEN_COUNTS = Duration.ofSeconds(1);

    private record Sent(ProxyReport report, long at) {}

    private final Reporter reporter;
    private final Map<String, Sent> sent = new ConcurrentHashMap<>();

    ProxyReporter(Reporter reporter) {
        this.reporter = reporter;
    }

    void offer(String environment, ProxyReport report) {
        Sent last = sent.get(environment);
        if (last == null
                || (!last.report.equals(report)
                        && (System.nanoTime() - last.at >= BETWEEN_COUNTS.toNanos()
                                || !withoutCounts(last.report).equals(withoutCounts(report))))) {
            sent.put(environment, new Sent(report, System.nanoTime()));
            reporter.reportProxy(environment, report);
        }
    }

    /** Any thread may call these two. */
    void sayAgain(String environment) {
        sent.remove(environment);
    }

    void sayAllAgain() {
        sent.clear();
    }

    private static ProxyReport withoutCounts(ProxyReport report) {
        return ProxyReport.newBuilder(report)
                .setRoutes(report.getRoutes().stream()
                        .map(route -> RouteReport.newBuilder(route)
                                .clearCanary()
                                .clearBaseline()
                                .build())
                        .toList())
                .build();
    }
}
