package dev.slipway.gateway.view;

import static java.util.Objects.requireNonNull;

import dev.slipway.gateway.copy.Batch;
import dev.slipway.gateway.copy.Projection;
import dev.slipway.gateway.copy.Store;
import dev.slipway.gateway.copy.Subject;
import dev.slipway.gateway.copy.Table;
import dev.slipway.schemas.access.Token;
import dev.slipway.schemas.notice.Notice;
import dev.slipway.schemas.request.AuditEntry;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.status.InstanceChanges;
import dev.slipway.schemas.status.NodeStatus;
import dev.slipway.schemas.status.VersionRef;
import dev.slipway.schemas.topic.Topic;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.topic.ViewKey;
import dev.slipway.schemas.view.ChangesView;
import dev.slipway.schemas.view.EnvironmentView;
import dev.slipway.schemas.view.EventView;
import dev.slipway.schemas.view.Following;
import dev.slipway.schemas.view.SessionState;
import dev.slipway.schemas.view.SessionView;
import dev.slipway.schemas.view.VersionView;
import dev.slipway.schemas.view.View;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Lays views, requests, nodes, tokens, the audit trail and notifications out in {@link Tables}. */
final class ViewProjection implements Projection {

    private final DeploymentRows deployments = new DeploymentRows();

    /** Every plan is checked against all nodes, so they are held in memory as well. Any thread may read them. */
    private final Map<String, NodeStatus> nodes = new ConcurrentSkipListMap<>();

    private final Duration auditKept;

    ViewProjection(Duration auditKept) {
        this.auditKept = auditKept;
    }

    Collection<NodeStatus> nodes() {
        return Collections.unmodifiableCollection(nodes.values());
    }

    @Override
    public List<Topic<?>> topics() {
        return List.of(
                Topics.VIEWS, Topics.REQUESTS, Topics.NODE_STATUS, Topics.TOKENS, Topics.AUDIT, Topics.NOTIFICATIONS);
    }

    @Override
    public int layout() {
        return Tables.LAYOUT;
    }

    @Override
    public void resume(Store store) {
        deployments.resume(store);
        Map<String, NodeStatus> stored = new HashMap<>();
        store.all(Tables.NODES, row -> Map.entry(row.key(), row.value()))
                .forEach(node -> stored.put(node.getKey(), node.getValue()));
        nodes.putAll(stored);
        nodes.keySet().retainAll(stored.keySet());
    }

    @Override
    public void apply(Change change, Batch batch) {
        if (change.topic().equals(Topics.VIEWS)) {
            // A tombstone reads as a view without a payload.
            applyView(ViewKey.parse(change.key()), change.value() instanceof View view ? view : new View(), batch);
        } else if (change.topic().equals(Topics.NODE_STATUS)) {
            putNode(change.key(), (NodeStatus) change.value(), batch);
        } else if (change.topic().equals(Topics.TOKENS)) {
            TokenRecords.apply(change.key(), (Token) change.value(), batch);
        } else if (change.topic().equals(Topics.NOTIFICATIONS)) {
            Notices.apply(change.key(), change.value() instanceof Notice notice ? notice : new Notice(), batch);
        } else if (change.value() instanceof AuditEntry entry) {
            AuditEntries.apply(change.offset(), entry, auditKept, batch);
        } else if (change.value() instanceof Request request) {
            deployments.requested(request, change.offset(), change.time(), batch);
        }
    }

    @Override
    public void skipped(Topic<?> topic, String key, Batch batch) {
        if (topic.equals(Topics.VIEWS) && ViewKey.isValid(key)) {
            UnreadViews.add(ViewKey.parse(key), batch);
        }
    }

    @Override
    public void tidy(Store store, Batch batch, Predicate<TopicPartition> atEnd) {
        deployments.dropPruned(store, batch, atEnd);
    }

    private void applyView(ViewKey key, View view, Batch batch) {
        switch (key.kind()) {
            case ENVIRONMENT -> putEnvironment(key.environment(), view, batch);
            case DEPLOYMENT -> deployments.reached(key, view.getDeployment(), batch);
            case CHANGES -> putChanges(key.environment(), view.getChanges(), batch);
            case EVENT -> putEvent(key, view.getEvent(), batch);
            case VERSION -> putVersion(key, view.getVersion(), batch);
            case SESSION -> putSession(key, view.getSession(), batch);
            case SECRET -> batch.put(Tables.SECRETS.under(key.environment()), key.id(), view.getSecret());
            case RUN -> Runs.apply(key, view.getRun(), batch);
            case SCHEDULE -> batch.put(Tables.SCHEDULES.under(key.environment()), key.id(), view.getSchedule());
            case VERDICT -> {
                batch.put(Tables.VERDICTS, key.id(), view.getVerdict());
                batch.wake(Subject.Kind.VERDICT.named(key.id()));
            }
            case UNKNOWN -> {}
        }
        UnreadViews.remove(key, batch);
    }

    private void putNode(String id, @Nullable NodeStatus node, Batch batch) {
        nodes.compute(id, (key, known) -> node);
        batch.put(Tables.NODES, id, node);
        batch.wake(Subject.Kind.NODE.named(id));
    }

    private void putEnvironment(String name, View view, Batch batch) {
        EnvironmentView environment = view.getEnvironment();
        for (Following old : batch.get(Tables.ENVIRONMENTS, name)
                .map(EnvironmentView::getFollows)
                .orElse(List.of())) {
            batch.delete(Tables.FOLLOWERS.under(old.getName()), name);
        }
        batch.get(Tables.ENVIRONMENTS, name)
                .ifPresent(old -> old.getClaims().forEach(claim -> batch.delete(Tables.CLAIMS.under(claim), name)));
        if (environment != null) {
            environment.getClaims().forEach(claim -> batch.put(Tables.CLAIMS.under(claim), name, ""));
            environment
                    .getFollows()
                    .forEach(artifact -> batch.put(Tables.FOLLOWERS.under(artifact.getName()), name, ""));
        }
        batch.put(Tables.ENVIRONMENTS, name, environment);
        batch.put(Tables.PRUNED, name, Objects.toString(view.getPrunedThrough(), null));
        deployments.review(name);
        batch.wake(Subject.Kind.ENVIRONMENT.named(name));
    }

    /** Without their snapshot they are older than it, and compaction has yet to remove them. */
    private static void putChanges(String environment, @Nullable ChangesView changes, Batch batch) {
        if (changes == null) {
            return;
        }
        String id = changes.getDeploymentId();
        if (id == null) {
            batch.get(Tables.ENVIRONMENTS, environment).ifPresent(view -> {
                InstanceChanges.apply(changes, view.getStatus());
                batch.put(Tables.ENVIRONMENTS, environment, view);
                batch.wake(Subject.Kind.ENVIRONMENT.named(environment));
            });
        } else {
            batch.get(Tables.DEPLOYMENTS, id)
                    .filter(view -> view.getStatus().getRevision() > 0)
                    .ifPresent(view -> {
                        InstanceChanges.apply(changes, view.getStatus());
                        batch.put(Tables.DEPLOYMENTS, id, view);
                        batch.wake(Subject.Kind.DEPLOYMENT.named(id));
                    });
        }
    }

    private static void putEvent(ViewKey key, @Nullable EventView event, Batch batch) {
        String[] parts = key.id().split("/", -1);
        if (parts.length != 2) {
            throw new IllegalArgumentException("expected an event's key to end in deployment/sequence");
        }
        batch.put(Tables.EVENTS.under(parts[0]), Table.ascending(Long.parseLong(parts[1])), event);
        batch.wake(Subject.Kind.DEPLOYMENT.named(parts[0]));
    }

    private static void putVersion(ViewKey key, @Nullable VersionView version, Batch batch) {
        long number = Long.parseLong(key.id());
        Optional.ofNullable(version)
                .or(() -> batch.get(Tables.VERSIONS.under(key.environment()), Table.descending(number)))
                .map(VersionView::getPromotedFrom)
                .ifPresent(from -> batch.put(
                        Tables.promotionsOf(from.getEnvironment(), from.getVersion()),
                        key.environment() + "/" + Table.ascending(number),
                        version == null ? null : new VersionRef(key.environment(), number)));
        batch.put(Tables.VERSIONS.under(key.environment()), Table.descending(number), version);
        BlobUses.put(key, version == null ? Stream.empty() : BlobUses.sources(version.getPlan()), batch);
    }

    private static void putSession(ViewKey key, @Nullable SessionView session, Batch batch) {
        batch.put(Tables.SESSIONS.under(key.environment()), key.id(), session);
        boolean gone = session == null || session.getState() == SessionState.DISCARDED;
        BlobUses.put(
                key,
                gone ? Stream.empty() : BlobUses.sources(requireNonNull(session).getPlan()),
                batch);
    }
}
