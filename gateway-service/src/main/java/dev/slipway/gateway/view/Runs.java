package dev.slipway.gateway.view;

import dev.slipway.gateway.copy.Batch;
import dev.slipway.gateway.copy.Subject;
import dev.slipway.gateway.copy.Table;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.Page;
import dev.slipway.gateway.http.PageBuilder;
import dev.slipway.gateway.http.Paging;
import dev.slipway.schemas.topic.ViewKey;
import dev.slipway.schemas.view.RunView;
import dev.slipway.schemas.view.ScheduleView;
import dev.slipway.schemas.wire.AvroBytes;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Reads runs and schedules from the copy. */
@Component
public final class Runs {
    private final ViewCopy copy;

    Runs(ViewCopy copy) {
        this.copy = copy;
    }

    public Optional<RunView> find(String id) {
        return copy.store().get(Tables.RUNS, id);
    }

    /** One that the caller may not see is refused exactly as one that does not exist. */
    public RunView get(String id, Predicate<String> visible) {
        return find(id).filter(run -> visible.test(run.getStatus().getEnvironment()))
                .orElseThrow(() -> ApiException.notFound("There is no run " + id + "."));
    }

    /** Newest first. */
    public Page<RunView> page(String environment, @Nullable String workload, Paging paging) {
        var page = new PageBuilder<RunView>(paging);
        copy.store()
                .scan(
                        Tables.RUN_LISTINGS.under(environment),
                        paging.after(),
                        row -> find(row.value())
                                .filter(run -> workload == null
                                        || workload.equals(run.getStatus().getWorkload()))
                                .map(run -> page.offer(row.key(), AvroBytes.encode(run).length, () -> run))
                                .orElse(true));
        return page.build();
    }

    /** By workload. */
    public Page<ScheduleView> schedules(String environment, Paging paging) {
        return copy.page(Tables.SCHEDULES.under(environment), paging, workload -> true);
    }

    /** A null run has been pruned. */
    static void apply(ViewKey key, @Nullable RunView run, Batch batch) {
        Optional.ofNullable(run)
                .or(() -> batch.get(Tables.RUNS, key.id()))
                .ifPresent(listed -> batch.put(
                        Tables.RUN_LISTINGS.under(key.environment()),
                        Table.descending(listed.getStatus().getCreatedAt().toEpochMilli()) + key.id(),
                        run == null ? null : key.id()));
        batch.put(Tables.RUNS, key.id(), run);
        batch.wake(Subject.Kind.RUN.named(key.id()));
    }
}
