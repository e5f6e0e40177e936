package dev.slipway.orchestrator.artifact;

import dev.slipway.orchestrator.environment.Announcement;
import dev.slipway.orchestrator.environment.Change;
import dev.slipway.orchestrator.environment.Deployment;
import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.EnvironmentScope;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.plan.Plan;
import dev.slipway.orchestrator.plan.Source;
import dev.slipway.orchestrator.plan.Workload;
import dev.slipway.orchestrator.status.Awaiting;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A fix is not held back by the build that it fixes, nor by one that nobody has approved. */
public final class Overtaking {

    private Overtaking() {}

    /** The queued deployment for which the running one should be cancelled now. */
    public static Optional<Deployment> of(Deployment running, EnvironmentScope scope) {
        if (!(running.change() instanceof Change.Announce older)
                || scope.header().deployments().lock() != null) {
            return Optional.empty();
        }
        return scope.queued().stream()
                .filter(queued -> queued.change() instanceof Change.Announce newer
                        && replaces(newer.announcement(), older.announcement()))
                .findFirst()
                .filter(newer -> running.status().passage().awaiting() == Awaiting.APPROVAL
                        || hasYetToComeUp(
                                running,
                                older.announcement(),
                                scope.target().orElseThrow().plan(),
                                scope.environment()));
    }

    private static boolean replaces(Announcement newer, Announcement older) {
        Source source = newer.source();
        boolean sameBuild = source.equals(older.source()) && (source.sha256() != null || source.revision() != null);
        return AnnouncedBuilds.supersedes(newer, older) && !sameBuild;
    }

    /**
     * A job that runs is not cut off, since it may be a migration. And one that has itself overtaken another gets to finish
     * its download, or on a slow link no build would ever arrive.
     */
    private static boolean hasYetToComeUp(
            Deployment running, Announcement announcement, Plan target, Environment environment) {
        Map<String, List<Instance>> started = environment.instances().stream()
                .filter(instance -> instance.wasStartedBy(running.id()))
                .collect(Collectors.groupingBy(Instance::workload));
        Function<Workload, Stream<Instance>> instancesOf =
                workload -> started.getOrDefault(workload.name(), List.of()).stream();
        List<Workload> followers = target.workloads().stream()
                .filter(workload -> workload.follow().equals(Optional.of(announcement.name())))
                .toList();
        return target.workloads().stream()
                        .filter(Workload::isJob)
                        .flatMap(instancesOf)
                        .noneMatch(Instance::isRunning)
                && (!running.overtook()
                        || followers.stream().flatMap(instancesOf).allMatch(Instance::isPrepared))
                && followers.stream()
                        .anyMatch(follower -> instancesOf.apply(follower).anyMatch(Instance::isLive)
                                && instancesOf
                                        .apply(follower)
                                        .noneMatch(instance -> instance.wasEstablished() || instance.hasArrived()));
    }
}
