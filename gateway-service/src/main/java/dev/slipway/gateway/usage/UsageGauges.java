package dev.slipway.gateway.usage;

import dev.slipway.schemas.node.InstanceUsage;
import dev.slipway.schemas.node.Usage;
import dev.slipway.telemetry.Meters;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** Usage as metrics. Every gateway tells the same. */
@Component
final class UsageGauges {
    private final Usages usages;
    private final Meters meters;

    UsageGauges(Usages usages, Meters meters) {
        this.usages = usages;
        this.meters = meters;
        ofInstances("slipway.instance.cpu.cores", "CPU that a replica uses", InstanceUsage::getCpu);
        ofInstances("slipway.instance.memory.bytes", "Memory that a replica uses", InstanceUsage::getMemoryBytes);
        ofNodes("slipway.node.disk.bytes", "Size of the disk that holds a node's data folder", Usage::getDiskBytes);
        ofNodes(
                "slipway.node.disk.free.bytes",
                "Room on the disk that holds a node's data folder",
                Usage::getDiskFreeBytes);
    }

    private void ofInstances(String name, String description, ToDoubleFunction<InstanceUsage> value) {
        gauge(
                name,
                description,
                usage -> usage.getInstances().stream()
                        .map(each -> Map.entry(
                                Tags.of(
                                        "environment",
                                        each.getEnvironment(),
                                        "workload",
                                        each.getWorkload(),
                                        "replica",
                                        Integer.toString(each.getReplica()),
                                        "node",
                                        usage.getNode()),
                                value.applyAsDouble(each))));
    }

    private void ofNodes(String name, String description, ToDoubleFunction<Usage> value) {
        gauge(
                name,
                description,
                usage -> Stream.of(Map.entry(Tags.of("node", usage.getNode()), value.applyAsDouble(usage))));
    }

    /** An old and a new instance of one replica add up, so that a deployment makes no new series. */
    private void gauge(String name, String description, Function<Usage, Stream<Map.Entry<Tags, Double>>> samples) {
        MultiGauge gauge = MultiGauge.builder(name).description(description).register(meters.registry());
        meters.beforeEachScrape(() -> gauge.register(
                usages.fresh().stream()
                        .map(UsageProjection.Report::usage)
                        .flatMap(samples)
                        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, Double::sum))
                        .entrySet()
                        .stream()
                        .map(sample -> MultiGauge.Row.of(sample.getKey(), sample.getValue()))
                        .toList(),
                true));
    }
}
