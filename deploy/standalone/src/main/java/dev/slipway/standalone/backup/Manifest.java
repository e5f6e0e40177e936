package dev.slipway.standalone.backup;

import dev.slipway.cli.terminal.Shell;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a backup says of itself. Part of the file's format.
 *
 * @param changelogs the number of partitions of each
 * @param localVolumes the folder on {@code host} that holds the volumes of the node {@code local}; null if it has none
 */
public record Manifest(
        int format,
        Instant createdAt,
        String host,
        Map<String, Integer> changelogs,
        List<String> nodesWithVolumes,
        @Nullable String localVolumes) {

    /** Raised only for a change that earlier releases must not read past. */
    static final int FORMAT = 1;

    /** What to tell the user. Nothing if there are no volumes. */
    public List<String> adviceOnVolumes(String destination) {
        List<String> lines = new ArrayList<>();
        if (!nodesWithVolumes.isEmpty() || localVolumes != null) {
            lines.add("Volumes are not in the backup."
                    + (nodesWithVolumes.isEmpty()
                            ? ""
                            : " These nodes have some: " + String.join(", ", nodesWithVolumes) + "."));
        }
        if (localVolumes != null) {
            lines.add(
                    "Copy those of the node local while their workloads are stopped, and before its new worker starts:");
            lines.add("  rsync -aS --numeric-ids %s %s"
                    .formatted(Shell.quote(host + ":" + localVolumes + "/"), Shell.quote(destination + "/")));
        }
        return lines;
    }
}
