package dev.slipway.gateway.view;

import dev.slipway.gateway.copy.Store;
import dev.slipway.gateway.copy.Table;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.Page;
import dev.slipway.gateway.http.PageBuilder;
import dev.slipway.gateway.http.Paging;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.view.DeploymentView;
import dev.slipway.schemas.view.EventView;
import dev.slipway.schemas.wire.AvroBytes;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Reads deployments and their events from the copy. */
@Component
public final class Deployments {

    private final ViewCopy copy;
    private final Store store;
    private final Environments environments;

    Deployments(ViewCopy copy, Environments environments) {
        this.copy = copy;
        this.store = copy.store();
        this.environments = environments;
    }

    public Optional<DeploymentView> find(String id) {
        Optional<DeploymentView> found = store.get(Tables.DEPLOYMENTS, id);
        found.map(DeploymentView::getStatus)
                .filter(status -> status.getRevision() == 0)
                .ifPresent(
                        status -> status.setQueuePosition(environments.queuedAheadOf(status.getEnvironment(), id) + 1));
        return found;
    }

    public boolean isKnown(String id) {
        return store.get(Tables.DEPLOYMENTS, id).isPresent();
    }

    /** One that the caller may not see is refused exactly as one that does not exist. */
    public DeploymentStatus get(String id, Predicate<String> visible) {
        return find(id).map(DeploymentView::getStatus)
                .filter(status -> visible.test(status.getEnvironment()))
                .orElseThrow(() -> copy.isInDoubt()
                        ? ApiException.unavailable(
                                "Kafka has only just come back, and this gateway cannot tell yet whether there is a deployment "
                                        + id + ".")
                        : ApiException.notFound("There is no deployment " + id + "."));
    }

    /** Those of all environments, newest first. */
    public Page<DeploymentStatus> page(@Nullable DeploymentState state, Paging paging) {
        return merge(List.of(Tables.listing(null, state)), paging);
    }

    /** Those of some environments, newest first. */
    public Page<DeploymentStatus> page(List<String> names, @Nullable DeploymentState state, Paging paging) {
        return merge(names.stream().map(name -> Tables.listing(name, state)).toList(), paging);
    }

    /** Oldest first. */
    public Page<EventView> events(String id, Paging paging) {
        return copy.page(Tables.EVENTS.under(id), paging, key -> true);
    }

    public List<EventView> eventsAfter(String id, long sequence, int limit) {
        return events(id, new Paging(limit, Table.ascending(sequence))).items();
    }

    public boolean knowsCancel(String requestId) {
        return store.get(Tables.CANCELS, requestId).isPresent();
    }

    private Page<DeploymentStatus> merge(List<Table<String>> listings, Paging paging) {
        var newest = new TreeMap<String, String>();
        for (Table<String> listing : listings) {
            store.scan(listing, paging.after(), row -> {
                newest.put(row.key(), row.value());
                // Once a row is itself the one too many, the older ones after it would be as well.
                return newest.size() <= paging.limit() + 1
                        || !newest.pollLastEntry().getKey().equals(row.key());
            });
        }
        var page = new PageBuilder<DeploymentStatus>(paging);
        for (var listed : newest.entrySet()) {
            Optional<DeploymentStatus> found = find(listed.getValue()).map(DeploymentView::getStatus);
            if (found.isPresent() && !page.offer(listed.getKey(), AvroBytes.encode(found.get()).length, found::get)) {
                break;
            }
        }
        return page.build();
    }
}
