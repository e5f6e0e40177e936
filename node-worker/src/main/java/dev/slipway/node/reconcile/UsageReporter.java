package dev.slipway.node.reconcile;

import dev.slipway.node.driver.detached.ProcessUsage;
import dev.slipway.node.journal.GenerationId;
import dev.slipway.schemas.node.InstanceUsage;
import dev.slipway.schemas.node.Usage;
import dev.slipway.schemas.topic.Topics;
import java.io.File;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Measures what each instance uses, for as long as the control plane wants to know. */
record UsageReporter(NodeServices node, Reconciler reconciler) {

    private static final Logger log = LoggerFactory.getLogger(UsageReporter.class);

    private static final Duration FIRST_SPAN = Duration.ofSeconds(1);
    private static final int MOST_INSTANCES = 5_000;

    /** Until the thread is interrupted. */
    void run() throws InterruptedException {
        ProcessUsage before = null;
        while (true) {
            Duration interval = node.controlPlane().awaitUsageWanted();
            if (before == null || before.age().compareTo(interval.multipliedBy(2)) > 0) {
                before = ProcessUsage.now();
                Thread.sleep(FIRST_SPAN.toMillis());
            }
            ProcessUsage now = ProcessUsage.now();
            try {
                node.controlPlane()
                        .send(Topics.USAGE, node.settings().id(), describe(before, now))
                        .get();
            } catch (ExecutionException e) {
                log.debug("Usage does not get through: {}", e.getMessage());
            }
            before = now;
            Thread.sleep(interval.toMillis());
        }
    }

    private Usage describe(ProcessUsage before, ProcessUsage now) {
        List<InstanceUsage> instances = reconciler.runners().stream()
                .flatMap(runner -> runner.firstProcess().stream().mapToObj(pid -> {
                    GenerationId id = runner.state().id();
                    return new InstanceUsage(
                            id.environment(),
                            id.workload(),
                            id.replica(),
                            id.number(),
                            now.coresSince(before, pid),
                            now.memoryBytes(pid));
                }))
                .limit(MOST_INSTANCES)
                .toList();
        File disk = node.settings().dataFolder().toFile();
        return new Usage(node.settings().id(), disk.getTotalSpace(), disk.getUsableSpace(), instances);
    }
}
