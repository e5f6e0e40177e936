package dev.slipway.gateway.view;

import dev.slipway.gateway.copy.Batch;
import dev.slipway.gateway.copy.Store;
import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.Sources;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.request.Announcement;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.topic.ViewKey;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Remembers which blobs the deployments, versions and sessions refer to. */
final class BlobUses {

    private BlobUses() {}

    static Stream<Source> sources(Plan plan) {
        return plan.getWorkloads().stream()
                .map(Workload::getArtifact)
                .filter(Objects::nonNull)
                .map(Artifact::getSource);
    }

    static Stream<Source> sources(Request request) {
        return Stream.concat(
                Stream.ofNullable(request.getPlan()).flatMap(BlobUses::sources),
                Stream.ofNullable(request.getAnnouncement()).map(Announcement::getSource));
    }

    static void put(ViewKey user, Stream<Source> sources, Batch batch) {
        String digests = sources.flatMap(source -> Stream.concat(
                        Sources.upload(source).stream(),
                        Stream.ofNullable(Sources.isBuilt(source) ? source.getSha256() : null)))
                .distinct()
                .collect(Collectors.joining(" "));
        batch.put(Tables.BLOB_USES, user.toString(), digests.isEmpty() ? null : digests);
    }

    static Set<String> all(Store store) {
        Set<String> digests = new HashSet<>();
        store.scan(Tables.BLOB_USES, "", row -> {
            digests.addAll(List.of(row.value().split(" ")));
            return true;
        });
        return digests;
    }
}
