package dev.slipway.gateway.view;

import dev.slipway.gateway.copy.Batch;
import dev.slipway.gateway.copy.Store;
import dev.slipway.gateway.copy.Subject;
import dev.slipway.gateway.copy.Table;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.EndStates;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.topic.ViewKey;
import dev.slipway.schemas.view.DeploymentView;
import dev.slipway.schemas.view.EnvironmentView;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Merges what two topics say of deployments. Kafka gives no order across topics, so either may be read first. */
final class DeploymentRows {

    private static final Duration CANCEL_MEMORY = Duration.ofDays(2);

    /** Environments whose pending requests may turn out to be history. */
    private final Set<String> toReview = new HashSet<>();

    void resume(Store store) {
        toReview.clear();
        toReview.addAll(store.all(Tables.PENDING, row -> row.value().getEnvironment()));
    }

    void review(String environment) {
        toReview.add(environment);
    }

    void requested(Request request, long offset, Instant time, Batch batch) {
        String id = request.getId();
        if (request.getKind() == RequestKind.CANCEL) {
            batch.put(Tables.CANCELS, id, "");
            batch.expire(Tables.CANCELS, id, time.plus(CANCEL_MEMORY));
        }
        Optional<DeploymentView> accepted = Accepted.deployment(request);
        if (accepted.isEmpty()) {
            return;
        }
        Optional<DeploymentView> known = batch.get(Tables.DEPLOYMENTS, id);
        if (known.isEmpty() || Objects.equals(known.get().getFingerprint(), request.getFingerprint())) {
            BlobUses.put(ViewKey.deployment(request.getEnvironment(), id), BlobUses.sources(request), batch);
        }
        if (known.isEmpty()) {
            put(id, accepted.get(), batch);
            request.setPlan(Optional.ofNullable(request.getPlan())
                    .map(DeploymentRows::followedArtifacts)
                    .orElse(null));
            batch.put(Tables.PENDING.under(request.getEnvironment()), Table.ascending(offset), request);
            batch.put(Tables.PENDING_KEYS, id, Table.ascending(offset));
            review(request.getEnvironment());
        }
    }

    /** A null deployment has been pruned. */
    void reached(ViewKey key, @Nullable DeploymentView deployment, Batch batch) {
        batch.get(Tables.PENDING_KEYS, key.id()).ifPresent(pending -> {
            batch.delete(Tables.PENDING.under(key.environment()), pending);
            batch.delete(Tables.PENDING_KEYS, key.id());
        });
        if (deployment == null) {
            BlobUses.put(key, Stream.empty(), batch);
        } else if (deployment.getStatus().getTransfer() != null) {
            // An archive is large, so it is held only while it is on its way.
            boolean ended = EndStates.contains(deployment.getStatus().getState());
            batch.put(
                    Tables.BLOB_USES,
                    key.toString(),
                    ended ? null : deployment.getStatus().getTransfer().getSha256());
        }
        put(key.id(), deployment, batch);
    }

    /**
     * A request that the orchestrator has passed and that has no view was pruned before this copy was built. That shows
     * only between transactions, since an environment's view is written before its deployment's.
     */
    void dropPruned(Store store, Batch batch, Predicate<TopicPartition> atEnd) {
        for (String environment : List.copyOf(toReview)) {
            if (!atEnd.test(new TopicPartition(Topics.VIEWS.name(), Topics.VIEWS.partitionOf(environment)))) {
                continue;
            }
            toReview.remove(environment);
            store.scan(Tables.PENDING.under(environment), "", row -> {
                boolean passed = store.get(Tables.ENVIRONMENTS, environment)
                        .map(EnvironmentView::getRequestOffset)
                        .or(() -> store.get(Tables.PRUNED, environment).map(Long::valueOf))
                        .filter(reached -> Long.parseLong(row.key()) <= reached)
                        .isPresent();
                if (passed) {
                    reached(ViewKey.deployment(environment, row.value().getId()), null, batch);
                }
                return passed;
            });
        }
    }

    /** All that is ever asked of a pending plan, which is read often and may be large. */
    private static Plan followedArtifacts(Plan plan) {
        return new Plan(
                plan.getWorkloads().stream()
                        .map(Workload::getArtifact)
                        .filter(artifact -> artifact != null && artifact.getFollow() != null)
                        .map(artifact ->
                                Workload.newBuilder().setArtifact(artifact).build())
                        .toList(),
                null);
    }

    private static void put(String id, @Nullable DeploymentView deployment, Batch batch) {
        Set<Listed> before =
                batch.get(Tables.DEPLOYMENTS, id).map(DeploymentRows::listings).orElse(Set.of());
        Set<Listed> after = deployment == null ? Set.of() : listings(deployment);
        before.stream().filter(old -> !after.contains(old)).forEach(old -> batch.delete(old.table(), old.rank()));
        after.stream().filter(now -> !before.contains(now)).forEach(now -> batch.put(now.table(), now.rank(), id));
        batch.put(Tables.DEPLOYMENTS, id, deployment);
        batch.wake(Subject.Kind.DEPLOYMENT.named(id));
    }

    private static Set<Listed> listings(DeploymentView deployment) {
        DeploymentStatus status = deployment.getStatus();
        String rank = Tables.rank(status);
        return Set.of(
                new Listed(null, null, rank),
                new Listed(null, status.getState(), rank),
                new Listed(status.getEnvironment(), null, rank),
                new Listed(status.getEnvironment(), status.getState(), rank));
    }

    private record Listed(
            @Nullable String environment, @Nullable DeploymentState state, String rank) {

        Table<String> table() {
            return Tables.listing(environment, state);
        }
    }
}
