package dev.slipway.telemetry;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * The metrics of one process. The registry is made when it is first used, and the JVM is measured from the first scrape
 * on. It is not a bean itself, since the binders would then add a series for each of Kafka's own metrics. Thread-safe.
 */
public final class Meters {

    /** Where every service answers a scrape. */
    public static final String PATH = "/actuator/prometheus";

    public static final String CONTENT_TYPE = "text/plain;version=0.0.4;charset=utf-8";

    /** Records that a reader has yet to read, by {@code consumer} and {@code topic}. Several services report it. */
    public static final String LAG = "slipway.consumer.lag.records";

    public static final String LAG_DESCRIPTION = "Records that a consumer has yet to read";

    private final List<Runnable> refreshers = new CopyOnWriteArrayList<>();
    private final Object scraping = new Object();
    private @Nullable PrometheusMeterRegistry registry;
    private boolean measuresJvm;

    public MeterRegistry registry() {
        return prometheus();
    }

    /** For figures that take work to find. Scrapes take turns, so a refresher never runs on two threads at once. */
    public void beforeEachScrape(Runnable refresher) {
        refreshers.add(refresher);
    }

    /** Everything, in Prometheus's text format. */
    public String scrape() {
        synchronized (scraping) {
            if (!measuresJvm) {
                measuresJvm = true;
                List.of(
                                new JvmMemoryMetrics(),
                                new JvmGcMetrics(),
                                new JvmThreadMetrics(),
                                new ProcessorMetrics(),
                                new FileDescriptorMetrics(),
                                new UptimeMetrics())
                        .forEach(binder -> binder.bindTo(registry()));
            }
            refreshers.forEach(Runnable::run);
            return prometheus().scrape();
        }
    }

    private synchronized PrometheusMeterRegistry prometheus() {
        if (registry == null) {
            registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        }
        return registry;
    }
}
