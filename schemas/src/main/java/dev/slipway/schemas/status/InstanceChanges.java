package dev.slipway.schemas.status;

import dev.slipway.schemas.view.ChangesView;
import dev.slipway.schemas.view.InstancePage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Brings a snapshot up to date with the changes that were sent in place of the next. */
public final class InstanceChanges {

    private InstanceChanges() {}

    public static void apply(ChangesView changes, DeploymentStatus snapshot) {
        snapshot.setRevision(changes.getRevision());
        snapshot.setPercent(changes.getPercent());
        snapshot.setInstances(merge(snapshot.getInstances(), changes.getPages()));
    }

    public static void apply(ChangesView changes, EnvironmentStatus snapshot) {
        snapshot.setInstances(merge(snapshot.getInstances(), changes.getPages()));
    }

    private static List<InstanceStatus> merge(List<InstanceStatus> before, List<InstancePage> pages) {
        Map<String, List<InstancePage>> byWorkload =
                pages.stream().collect(Collectors.groupingBy(InstancePage::getWorkload));
        List<InstanceStatus> rows = new ArrayList<>(before);
        rows.removeIf(row -> byWorkload.getOrDefault(row.getWorkload(), List.of()).stream()
                .anyMatch(page ->
                        page.getFirstReplica() <= row.getReplica() && row.getReplica() <= page.getLastReplica()));
        pages.forEach(page -> rows.addAll(page.getInstances()));
        rows.sort(Comparator.comparing(InstanceStatus::getWorkload).thenComparingInt(InstanceStatus::getReplica));
        return rows;
    }
}
