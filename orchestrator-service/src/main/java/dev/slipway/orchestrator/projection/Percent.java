package dev.slipway.orchestrator.projection;

import dev.slipway.orchestrator.status.InstanceStatus;
import dev.slipway.orchestrator.status.Progress;
import dev.slipway.orchestrator.status.Role;
import dev.slipway.orchestrator.status.Stage;
import java.util.List;

/** How far a deployment has come, as the mean over the instances that it starts or removes. Only success is 100. */
final class Percent {

    private Percent() {}

    static int of(List<InstanceStatus> instances) {
        double mean = instances.stream()
                .filter(instance -> instance.role() == Role.NEW || instance.role() == Role.REMOVED)
                .mapToDouble(instance -> instance.role() == Role.NEW ? starting(instance) : stopping(instance.stage()))
                .average()
                .orElse(0);
        return (int) Math.min(99, mean);
    }

    private static double starting(InstanceStatus instance) {
        return switch (instance.stage()) {
            case UNKNOWN, QUEUED, STOPPING, STOPPED, FAILED -> 0;
            case BUILDING -> 2;
            case DOWNLOADING -> 2 + 68 * fraction(instance);
            case VERIFYING -> 70;
            case UNPACKING, COPYING_DISK -> 72 + 8 * fraction(instance);
            case WAITING -> 80;
            case SETTING_UP_NETWORK -> 82;
            case STARTING -> 85;
            case HEALTH_CHECKING -> 90;
            case RUNNING, COMPLETED -> 100;
        };
    }

    private static double stopping(Stage stage) {
        return switch (stage) {
            case STOPPING -> 50;
            case STOPPED -> 100;
            default -> 0;
        };
    }

    private static double fraction(InstanceStatus instance) {
        Progress progress = instance.facts().progress();
        Long total = progress == null ? null : progress.totalBytes();
        return progress == null || total == null || total <= 0 ? 0 : Math.min(1, (double) progress.bytes() / total);
    }
}
