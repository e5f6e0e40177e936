package dev.slipway.orchestrator.volume;

import dev.slipway.orchestrator.environment.VolumeLocation;
import dev.slipway.orchestrator.environment.VolumeLocations;
import dev.slipway.orchestrator.plan.Plan;
import dev.slipway.orchestrator.plan.Workload;
import dev.slipway.orchestrator.status.RefusalKind;
import dev.slipway.orchestrator.status.Refused;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a plan does with the volumes of the workloads that it no longer names. */
public record Renames(VolumeLocations locations, Plan plan) {
    /** A misspelt name would start a workload on an empty volume, and leave its data to the next purge. */
    public void check(Plan current) throws Refused {
        Set<String> taken =
                plan.workloads().stream().flatMap(this::formerOwners).collect(Collectors.toSet());
        List<String> left = current.byName().keySet().stream()
                .filter(name -> !plan.byName().containsKey(name)
                        && !taken.contains(name)
                        && !locations.of(name).isEmpty())
                .sorted()
                .toList();
        for (Workload workload : plan.workloads()) {
            if (workload.renamedFrom() != null
                    && !left.isEmpty()
                    && claimedBy(workload).isEmpty()
                    && !current.byName().containsKey(workload.name())) {
                throw new Refused(
                        RefusalKind.INVALID,
                        "%s is renamed from %s, which has no volumes here, while those of %s would be left behind. Correct 'renamedFrom', or remove it."
                                .formatted(workload.name(), workload.renamedFrom(), String.join(", ", left)),
                        List.of(workload.name()));
            }
        }
    }

    /** For a dry run. */
    public List<String> remarks() {
        return plan.workloads().stream()
                .flatMap(workload -> Stream.concat(
                        formerOwners(workload)
                                .map(owner -> workload.name() + " takes over the volumes of " + owner + "."),
                        Stream.ofNullable(workload.renamedFrom())
                                .filter(former -> !locations.of(former).isEmpty()
                                        && formerOwners(workload).noneMatch(former::equals))
                                .map(former ->
                                        workload.name() + " has volumes of its own, and so does not take over those of "
                                                + former + ".")))
                .toList();
    }

    private Stream<String> formerOwners(Workload workload) {
        return claimedBy(workload).stream()
                .map(VolumeLocation::workload)
                .filter(owner -> !owner.equals(workload.name()))
                .distinct();
    }

    private Collection<VolumeLocation> claimedBy(Workload workload) {
        return locations.claimedBy(workload, plan.byName().keySet()).values();
    }
}
