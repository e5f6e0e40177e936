package dev.slipway.gateway.view;

import dev.slipway.gateway.copy.Batch;
import dev.slipway.gateway.copy.Store;
import dev.slipway.gateway.copy.Table;
import dev.slipway.schemas.topic.ViewKey;
import dev.slipway.schemas.view.ViewKind;
import java.util.Set;

/** The deployments, versions and sessions whose last record could not be read, and which may refer to any blob. */
final class UnreadViews {

    private static final Table<String> KEYS = Table.ofText("unread-view");
    private static final Set<ViewKind> BLOB_USERS = Set.of(ViewKind.DEPLOYMENT, ViewKind.VERSION, ViewKind.SESSION);

    private UnreadViews() {}

    static void add(ViewKey key, Batch batch) {
        if (BLOB_USERS.contains(key.kind())) {
            batch.put(KEYS, key.toString(), "");
        }
    }

    static void remove(ViewKey key, Batch batch) {
        if (BLOB_USERS.contains(key.kind()) && batch.get(KEYS, key.toString()).isPresent()) {
            batch.delete(KEYS, key.toString());
        }
    }

    /** @throws IllegalStateException if there is one */
    static void requireNone(Store store) {
        store.scan(KEYS, "", row -> {
            throw new IllegalStateException(
                    "the last record of " + row.key() + " in slipway.views is unreadable, and may refer to any blob");
        });
    }
}
