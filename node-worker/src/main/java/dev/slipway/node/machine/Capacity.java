package dev.slipway.node.machine;

import com.sun.management.OperatingSystemMXBean;
import dev.slipway.node.NodeSettings;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.GenerationId;
import dev.slipway.schemas.plan.Resources;
import dev.slipway.schemas.status.ErrorCode;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongBinaryOperator;
import org.springframework.stereotype.Component;

/** What the node has and what is reserved. An instance counts with the largest of its generations. Thread-safe. */
@Component
public final class Capacity {

    private final Resources total;
    private final Map<GenerationId, Resources> reservations = new HashMap<>();
    private Resources allocated = new Resources(0L, 0L);

    Capacity(NodeSettings settings) {
        Double cpu = settings.capacity().cpu();
        total = new Resources(
                Math.round(1000 * (cpu == null ? Runtime.getRuntime().availableProcessors() : cpu)),
                settings.capacity()
                        .memoryBytes()
                        .orElseGet(() -> ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class)
                                .getTotalMemorySize()));
    }

    public Resources total() {
        return total;
    }

    public synchronized Resources allocated() {
        return allocated;
    }

    public synchronized void reserve(GenerationId id, Resources wanted) throws StepFailure {
        Resources before = allocated;
        restore(id, wanted);
        long cpu = allocated.getCpuMillis() - before.getCpuMillis();
        long memory = allocated.getMemoryBytes() - before.getMemoryBytes();
        long freeCpu = Math.max(0, total.getCpuMillis() - before.getCpuMillis());
        long freeMemory = Math.max(0, total.getMemoryBytes() - before.getMemoryBytes());
        if (cpu > freeCpu || memory > freeMemory) {
            release(id);
            throw new StepFailure(
                    ErrorCode.NO_CAPACITY,
                    cpu > freeCpu
                            ? "expected %s cores free and found %s".formatted(cpu / 1000.0, freeCpu / 1000.0)
                            : "expected %d MiB of memory free and found %d MiB"
                                    .formatted(memory >> 20, freeMemory >> 20));
        }
    }

    /** For what was reserved before the worker restarted: it stays, even if the capacity is now smaller. */
    public synchronized void restore(GenerationId id, Resources reserved) {
        if (reserved.getCpuMillis() > 0 || reserved.getMemoryBytes() > 0) {
            reservations.put(id, reserved);
            addUp();
        }
    }

    public synchronized void release(GenerationId id) {
        if (reservations.remove(id) != null) {
            addUp();
        }
    }

    private void addUp() {
        Map<GenerationId, Resources> instances = new HashMap<>();
        reservations.forEach((id, resources) -> instances.merge(
                new GenerationId(id.environment(), id.workload(), id.replica(), 0),
                resources,
                (a, b) -> combine(a, b, Math::max)));
        allocated = instances.values().stream().reduce(new Resources(0L, 0L), (a, b) -> combine(a, b, Long::sum));
    }

    private static Resources combine(Resources a, Resources b, LongBinaryOperator how) {
        return new Resources(
                how.applyAsLong(a.getCpuMillis(), b.getCpuMillis()),
                how.applyAsLong(a.getMemoryBytes(), b.getMemoryBytes()));
    }
}
