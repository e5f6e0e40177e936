package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.rollout.Condition;
import dev.slipway.orchestrator.rollout.Inventory;
import dev.slipway.orchestrator.rollout.Roster;
import dev.slipway.orchestrator.rollout.SecretUses;
import dev.slipway.orchestrator.state.Digests;
import dev.slipway.schemas.plan.Interest;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.Sources;
import dev.slipway.schemas.status.DeploymentKind;
import dev.slipway.schemas.status.EnvironmentState;
import dev.slipway.schemas.status.EnvironmentStatus;
import dev.slipway.schemas.status.InstanceStatus;
import dev.slipway.schemas.status.OpenSession;
import dev.slipway.schemas.store.Blueprint;
import dev.slipway.schemas.store.StoredEnvironment;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.topic.ViewKey;
import dev.slipway.schemas.view.EnvironmentView;
import dev.slipway.schemas.view.Following;
import dev.slipway.schemas.view.View;
import dev.slipway.schemas.wire.AvroBytes;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.specific.SpecificRecord;

/** What the world is told of an environment. */
final class Snapshots {

    /** A full queue of large plans, all different, would make a view that Kafka refuses. */
    private static final int MOST_PENDING_INTERESTS = 1000;

    private static final int MAX_BYTES = Topics.MAX_RECORD_BYTES - (256 << 10);

    private static final int MAX_INTERESTS = 1000;

    private Snapshots() {}

    /** Sends a snapshot, unless it would say nothing new. */
    static void publish(Environment environment, Roster roster, Fleet fleet) {
        StoredEnvironment stored = environment.stored();
        Plan current = environment.current().getPlan();
        Plan aimedAt = environment
                .running()
                .flatMap(running -> environment.target())
                .map(Blueprint::getPlan)
                .orElse(current);
        Condition condition = Condition.of(roster, current, aimedAt, fleet);
        var status = new EnvironmentStatus(
                environment.name(),
                status(environment),
                stored.getVersion(),
                condition.health(),
                stored.getOpenSessions().stream().anyMatch(OpenSession::getDirty),
                List.copyOf(stored.getOpenSessions()),
                stored.getLastDeploymentId(),
                List.of(),
                new Inventory(roster, current).all(new Inventory(roster, aimedAt)),
                List.of(),
                List.of());
        List<Following> follows = follows(environment).stream()
                .map(new AnnouncementOrder(stored)::following)
                .toList();
        var view = new EnvironmentView(
                status,
                stored.getRequestOffset(),
                stored.getQueue().size(),
                stored.getDeployed(),
                follows,
                interests(environment).limit(MAX_INTERESTS).toList(),
                SecretUses.of(current, roster));
        String digest = fit(view, condition.instances(), status::setInstances);
        if (!digest.equals(stored.getPublished())) {
            stored.setPublished(digest);
            environment.outbox().publish(Topics.ENVIRONMENT_STATUS, environment.name(), status);
            environment
                    .outbox()
                    .show(
                            ViewKey.environment(environment.name()),
                            View.newBuilder().setEnvironment(view));
        }
    }

    /** The running deployment's, else the stored outcome. Sessions have no say in it. */
    private static EnvironmentState status(Environment environment) {
        return environment
                .running()
                .map(running ->
                        running.is(DeploymentKind.DELETE) ? EnvironmentState.DELETING : EnvironmentState.DEPLOYING)
                .orElse(environment.stored().getOutcome());
    }

    /** The names of the artifacts that it follows. */
    static Set<String> follows(Environment environment) {
        return interests(environment).map(Interest::getArtifact).collect(Collectors.toCollection(TreeSet::new));
    }

    /** Plans that are still to be deployed count, since an announcement takes its turn after them. */
    private static Stream<Interest> interests(Environment environment) {
        Blueprint latest = environment.latest();
        return Stream.concat(
                        Sources.interests(latest.getPlan(), latest.getDeclared()).stream(),
                        Stream.concat(environment.running().stream(), environment.queued().stream())
                                .flatMap(deployment -> deployment.stored().getInterests().stream())
                                .distinct()
                                .limit(MOST_PENDING_INTERESTS))
                .distinct();
    }

    /**
     * Puts the instances into a snapshot and returns its digest. A record that Kafka refuses would stop the partition
     * for good, so one that is too large loses its messages, and if that is not enough, instances.
     */
    static String fit(
            SpecificRecord snapshot, List<InstanceStatus> instances, Consumer<List<InstanceStatus>> setInstances) {
        setInstances.accept(instances);
        byte[] bytes = AvroBytes.encode(snapshot);
        for (int count = instances.size(); bytes.length > MAX_BYTES && count > 0; count /= 2) {
            instances.forEach(instance -> instance.setMessage(null));
            setInstances.accept(instances.subList(0, count));
            bytes = AvroBytes.encode(snapshot);
        }
        return Digests.of(bytes);
    }
}
