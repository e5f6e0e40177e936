package dev.slipway.standalone.backup;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.schemas.folder.PrivateFolders;
import dev.slipway.schemas.topic.ClusterFolder;
import dev.slipway.schemas.wire.WireFormat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Brings a backup into an empty Kafka and the gateways' folders. The records come last and at once, so a restore that is
 * cut off leaves a cluster without state, and can be run again.
 *
 * @param keys null for the default, in {@code blobs}
 * @param secrets where the files of the node {@code local} go; null to leave them out
 */
public record Restore(
        Stores stores,
        Path blobs,
        @Nullable Path keys,
        @Nullable Path secrets) {

    public void from(BackupFile backup) throws IOException, InterruptedException {
        var blobFiles = new FileImport(backup, Section.BLOBS, blobs);
        var keyFiles = new FileImport(backup, Section.KEYS, requireNonNullElse(keys, blobs.resolve("keys")));
        try (var topics = new TopicImport(backup, stores)) {
            topics.requireEmpty();
            blobFiles.requireNothingElse();
            keyFiles.requireNothingElse();
            // A folder with blobs and no cluster would be refused by gateways while Kafka has had no request.
            WireFormat wire = topics.prepare(ClusterFolder.open(PrivateFolders.forWriters(blobs), List.of()));
            blobFiles.run(blobs);
            keyFiles.run(requireNonNullElse(keys, blobs));
            if (secrets != null) {
                new FileImport(backup, Section.SECRETS, secrets).run(secrets);
            }
            topics.write(wire);
        }
    }
}
