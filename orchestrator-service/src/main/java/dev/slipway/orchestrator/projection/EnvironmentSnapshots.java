package dev.slipway.orchestrator.projection;

import static java.util.Objects.requireNonNull;

import dev.slipway.orchestrator.environment.Builds;
import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.EnvironmentScope;
import dev.slipway.orchestrator.environment.Header;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.SecretUse;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.plan.Blueprint;
import dev.slipway.orchestrator.plan.Interest;
import dev.slipway.orchestrator.plan.Plan;
import dev.slipway.orchestrator.reconcile.InstanceDiff;
import dev.slipway.orchestrator.reconcile.Target;
import dev.slipway.orchestrator.reconcile.Weights;
import dev.slipway.orchestrator.routing.RouteConditions;
import dev.slipway.orchestrator.state.Message;
import dev.slipway.orchestrator.status.DeploymentKind;
import dev.slipway.orchestrator.status.EnvironmentState;
import dev.slipway.orchestrator.status.EnvironmentStatus;
import dev.slipway.orchestrator.status.Health;
import dev.slipway.orchestrator.status.InstanceStatus;
import dev.slipway.orchestrator.status.OpenSession;
import dev.slipway.orchestrator.status.RouteStatus;
import dev.slipway.orchestrator.status.VolumeStatus;
import dev.slipway.orchestrator.volume.Inventory;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the world is told of an environment. A snapshot is sent only if it says something new. */
public record EnvironmentSnapshots(EnvironmentScope scope, Fleet fleet) {

    /** A full queue of large plans, all different, would make a view that Kafka refuses. */
    private static final int MAX_INTERESTS = 1000;

    /** For the same reason. */
    public static final int MOST_QUEUED_CLAIMS = 1000;

    public record View(
            EnvironmentStatus status,
            long requestOffset,
            int queued,
            boolean deployed,
            List<Following> follows,
            List<Interest> interests,
            List<SecretUse> secretUses,
            List<String> claims) {}

    public record Following(
            String name, @Nullable Long sequence, @Nullable String deploymentId, List<Builds.LastBuild> lastBuilds) {}

    /** In place of the view of an environment that no longer exists. */
    public record Pruned(long prunedThrough) {}

    /**
     * @param diff against the version in force
     * @param waits by generation, what the orchestrator makes an instance wait for
     */
    public void publish(
            Environment environment, Target inForce, InstanceDiff diff, Weights weights, Map<Long, String> waits) {
        Plan current = scope.current().atItsWidest();
        Plan aimedAt = scope.aimedAt().atItsWidest();
        Header header = scope.header();
        List<RouteStatus> routes = new RouteConditions(environment, fleet).rows();
        publish(
                Condition.of(diff, header.deployments().active(), fleet).given(routes),
                new Rows(inForce, header.release().version(), waits, weights, environment, fleet)
                        .ofEnvironment(environment, aimedAt),
                new Inventory(environment, current).all(new Inventory(environment, aimedAt)),
                interests().toList(),
                SecretUse.of(current, environment),
                routes,
                Stream.concat(
                                Stream.of(current, aimedAt).flatMap(Plan::claims),
                                scope.queued().stream()
                                        .flatMap(queued -> queued.claims().stream())
                                        .distinct()
                                        .limit(MOST_QUEUED_CLAIMS))
                        .distinct()
                        .sorted()
                        .toList(),
                scalesOf(scope.current()));
    }

    private static List<EnvironmentStatus.Scale> scalesOf(Blueprint current) {
        return current.plan().workloads().stream()
                .filter(workload -> current.scales().containsKey(workload.name()))
                .map(workload -> new EnvironmentStatus.Scale(
                        workload.name(), requireNonNull(current.scales().get(workload.name())), workload.replicas()))
                .sorted(Comparator.comparing(EnvironmentStatus.Scale::workload))
                .toList();
    }

    /** For when a pass has failed. It reads no plan, since that may be the cause. */
    public void publishBare() {
        Environment environment = scope.environment();
        var unplanned = new Inventory(environment, Plan.EMPTY);
        publish(
                new Condition(
                        environment.instances().stream().anyMatch(Instance::isLive) ? Health.UNKNOWN : Health.NONE,
                        List.of()),
                new Rows(Target.of(Plan.EMPTY), 0, Map.of(), Weights.EVEN, environment, fleet)
                        .ofEnvironment(environment, Plan.EMPTY),
                unplanned.all(unplanned),
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                List.of());
    }

    public void erase() {
        scope.send(Message.Kind.ENVIRONMENT_STATUS, "", null);
        scope.send(
                Message.Kind.ENVIRONMENT,
                "",
                new Pruned(scope.header().deployments().requestOffset()));
    }

    /** Plans that are still to be deployed count, since an announcement takes its turn after them. */
    public Stream<Interest> interests() {
        return Stream.concat(
                        scope.latest().interests().stream(),
                        Stream.concat(scope.running().stream(), scope.queued().stream())
                                .flatMap(deployment -> deployment.interests().stream()))
                .distinct()
                .limit(MAX_INTERESTS);
    }

    private void publish(
            Condition condition,
            List<InstanceStatus> rows,
            List<VolumeStatus> volumes,
            List<Interest> interests,
            List<SecretUse> secretUses,
            List<RouteStatus> routes,
            List<String> claims,
            List<EnvironmentStatus.Scale> scales) {
        Header header = scope.header();
        Builds builds = header.builds();
        var status = new EnvironmentStatus(
                header.name(),
                state(),
                header.release().version(),
                condition.health(),
                header.openSessions().stream().anyMatch(OpenSession::dirty),
                header.openSessions(),
                header.deployments().lastDeploymentId(),
                List.of(),
                volumes,
                condition.behind(),
                builds.holds(),
                routes,
                header.deployments().lock(),
                scales);
        List<Following> follows = interests.stream()
                .map(Interest::artifact)
                .distinct()
                .sorted()
                .map(artifact -> new Following(
                        artifact,
                        builds.sequences().get(artifact),
                        builds.announcedBy().get(artifact),
                        builds.lastBuildsOf(artifact)))
                .toList();
        send(
                rows,
                listed -> new View(
                        status.withInstances(listed),
                        header.deployments().requestOffset(),
                        header.deployments().queue().size(),
                        header.release().deployed(),
                        follows,
                        interests,
                        secretUses,
                        claims));
    }

    private void send(List<InstanceStatus> rows, Function<List<InstanceStatus>, View> viewWith) {
        Fitted<View> fitted = Fitted.of(rows, viewWith, scope.work());
        var pacing = new Pacing(scope, Pacing.ENVIRONMENT);
        boolean news = !fitted.digest().equals(scope.header().published());
        scope.update(before -> before.withPublished(fitted.digest()));
        boolean whole = news
                ? pacing.needsWhole(
                        scope.header().deployments().active() != null,
                        fitted.rows(),
                        () -> viewWith.apply(List.of()),
                        pages -> new Pacing.Changes(null, 0, 0, pages))
                : pacing.isWholeOverdue();
        if (whole) {
            scope.send(Message.Kind.ENVIRONMENT_STATUS, "", fitted.snapshot().status());
            scope.send(Message.Kind.ENVIRONMENT, "", fitted.snapshot());
        }
    }

    /** The running deployment's, else the stored outcome. Sessions have no say in it. */
    private EnvironmentState state() {
        return scope.running()
                .map(running ->
                        running.is(DeploymentKind.DELETE) ? EnvironmentState.DELETING : EnvironmentState.DEPLOYING)
                .orElse(scope.header().release().outcome());
    }
}
