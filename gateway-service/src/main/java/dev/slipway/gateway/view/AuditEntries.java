package dev.slipway.gateway.view;

import dev.slipway.gateway.copy.Batch;
import dev.slipway.gateway.copy.Table;
import dev.slipway.gateway.http.Page;
import dev.slipway.gateway.http.PageBuilder;
import dev.slipway.gateway.http.Paging;
import dev.slipway.schemas.request.AuditEntry;
import java.time.Duration;
import java.util.function.Predicate;
import org.springframework.stereotype.Component;

/** Reads the audit trail from the copy. */
@Component
public final class AuditEntries {
    private final ViewCopy copy;

    AuditEntries(ViewCopy copy) {
        this.copy = copy;
    }

    /** Newest first. */
    public Page<AuditEntry> page(Predicate<AuditEntry> wanted, Paging paging) {
        var page = new PageBuilder<AuditEntry>(paging);
        copy.store()
                .scan(
                        Tables.AUDIT,
                        paging.after(),
                        row -> !wanted.test(row.value()) || page.offer(row.key(), row.bytes(), row::value));
        return page.build();
    }

    static void apply(long offset, AuditEntry entry, Duration kept, Batch batch) {
        String key = Table.descending(offset);
        batch.put(Tables.AUDIT, key, entry);
        batch.expire(Tables.AUDIT, key, entry.getTime().plus(kept));
    }
}
