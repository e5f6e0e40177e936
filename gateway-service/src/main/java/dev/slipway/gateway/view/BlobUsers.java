package dev.slipway.gateway.view;

import dev.slipway.gateway.copy.Store;
import dev.slipway.gateway.copy.Table;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.Sources;
import dev.slipway.schemas.topic.ViewKey;
import dev.slipway.schemas.view.SessionView;
import dev.slipway.schemas.view.VersionView;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.springframework.stereotype.Component;

/** Finds the environments that have been given a blob. */
@Component
public final class BlobUsers {

    private final Store store;

    BlobUsers(ViewCopy copy) {
        this.store = copy.store();
    }

    /** Those with a version or a session that names it as a blob. Anyone can write it as the pin of a build. */
    public Set<String> of(String digest) {
        List<ViewKey> uses = new ArrayList<>();
        store.scan(Tables.BLOB_USES, "", row -> {
            if (row.value().contains(digest)) {
                uses.add(ViewKey.parse(row.key()));
            }
            return true;
        });
        Set<String> environments = new HashSet<>();
        for (ViewKey use : uses) {
            if (!environments.contains(use.environment()) && namesAsABlob(use, digest)) {
                environments.add(use.environment());
            }
        }
        return environments;
    }

    private boolean namesAsABlob(ViewKey use, String digest) {
        return planOf(use).stream()
                .flatMap(BlobUses::sources)
                .anyMatch(source -> Sources.upload(source).equals(Optional.of(digest)));
    }

    private Optional<Plan> planOf(ViewKey use) {
        return switch (use.kind()) {
            case VERSION ->
                store.get(Tables.VERSIONS.under(use.environment()), Table.descending(Long.parseLong(use.id())))
                        .map(VersionView::getPlan);
            case SESSION ->
                store.get(Tables.SESSIONS.under(use.environment()), use.id()).map(SessionView::getPlan);
            default -> Optional.empty();
        };
    }
}
