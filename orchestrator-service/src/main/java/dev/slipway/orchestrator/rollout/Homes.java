package dev.slipway.orchestrator.rollout;

import dev.slipway.orchestrator.definition.Plans;
import dev.slipway.orchestrator.state.Ledger;
import dev.slipway.orchestrator.state.Table.StoreKey;
import dev.slipway.orchestrator.state.Tables;
import dev.slipway.schemas.node.VolumeReport;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.Volumes;
import dev.slipway.schemas.store.StoredHome;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Which node has each instance's volumes. They outlive the instance, and bring its successors to the same node. A
 * volume is new until an instance has started on it, and only a new one may be made.
 */
final class Homes {

    private final Ledger ledger;
    private final String environment;
    private final Map<String, Map<Integer, StoredHome>> byWorkload = new TreeMap<>();

    Homes(Ledger ledger, String environment) {
        this.ledger = ledger;
        this.environment = environment;
        ledger.readAll(Tables.HOMES.key(environment))
                .forEach(home -> of(home.getWorkload()).put(home.getReplica(), home));
    }

    /** Notes that an instance has started on its volumes, and returns whether any of them was new. */
    static boolean noteStart(Ledger ledger, String environment, Instance instance) {
        List<String> volumes = instance.stored.getVolumes();
        Optional<StoredHome> found = ledger.edit(Tables.HOMES.key(environment, instance.workload(), instance.replica()))
                .filter(home -> home.getNode().equals(instance.node()))
                .filter(home -> home.getNewVolumes().stream().anyMatch(volumes::contains));
        found.ifPresent(home -> home.setNewVolumes(without(home.getNewVolumes(), volumes)));
        return found.isPresent();
    }

    /** Notes what a node has found, and returns whether that is news. */
    static boolean noteReport(Ledger ledger, String node, VolumeReport report) {
        String name = report.getName();
        StoredHome home = ledger.edit(
                        Tables.HOMES.key(report.getEnvironment(), report.getWorkload(), report.getReplica()))
                .orElse(null);
        if (home == null || !home.getNode().equals(node) || !home.getVolumes().contains(name)) {
            return false;
        }
        boolean missing = report.getMissing() && !home.getNewVolumes().contains(name);
        // The folder of a stack holds nothing but its name.
        Long bytes = name.equals(Volumes.STACK) ? null : report.getBytes();
        long setAside =
                bytes != null && name.equals(Volumes.VM_DISK) ? report.getSetAsideBytes() : home.getSetAsideBytes();
        if (missing == home.getMissing().contains(name)
                && setAside == home.getSetAsideBytes()
                && (bytes == null || bytes.equals(home.getSizes().get(name)))) {
            return false;
        }
        home.setMissing(missing ? with(home.getMissing(), List.of(name)) : without(home.getMissing(), List.of(name)));
        if (bytes != null) {
            Map<String, Long> sizes = new HashMap<>(home.getSizes());
            sizes.put(name, bytes);
            home.setSizes(sizes);
            home.setSetAsideBytes(setAside);
        }
        return true;
    }

    /** By replica. */
    Map<Integer, StoredHome> of(String workload) {
        return byWorkload.computeIfAbsent(workload, name -> new TreeMap<>());
    }

    /** Sorted by workload and replica. */
    List<StoredHome> all() {
        return byWorkload.values().stream()
                .flatMap(homes -> homes.values().stream())
                .toList();
    }

    /** Those of an instance's volumes that its node may make. */
    List<String> newVolumesOf(Instance instance) {
        StoredHome home = of(instance.workload()).get(instance.replica());
        List<String> volumes = instance.stored.getVolumes();
        return home == null ? volumes : without(volumes, without(home.getVolumes(), home.getNewVolumes()));
    }

    /** Notes the volumes of an instance that is about to run. */
    void settle(Instance instance) {
        if (!instance.stored.getVolumes().isEmpty()) {
            List<String> fresh = newVolumesOf(instance);
            StoredHome home = findOrCreate(instance);
            home.setVolumes(with(home.getVolumes(), fresh));
            home.setNewVolumes(with(home.getNewVolumes(), fresh));
            save(home);
        }
    }

    /** Takes back what a purge could not delete. A stack that has been given to another node since is that node's. */
    void restore(Instance purge) {
        StoredHome home = findOrCreate(purge);
        if (home.getNode().equals(purge.node())) {
            home.setVolumes(with(home.getVolumes(), purge.stored.getVolumes()));
            home.setDependsOn(purge.stored.getDependsOn());
            save(home);
        }
    }

    /** Lets the node make a volume again. */
    void renew(StoredHome home, String volume) {
        forgetReports(home, List.of(volume));
        home.setNewVolumes(with(home.getNewVolumes(), List.of(volume)));
        save(home);
    }

    void remove(StoredHome home, Collection<String> volumes) {
        forgetReports(home, volumes);
        home.setNewVolumes(without(home.getNewVolumes(), volumes));
        home.setVolumes(without(home.getVolumes(), volumes));
        if (home.getVolumes().isEmpty()) {
            of(home.getWorkload()).remove(home.getReplica());
            ledger.delete(key(home));
        } else {
            save(home);
        }
    }

    /** A stack may be purged long after the last plan that says what it depends on. */
    void noteDependencies(Plan plan) {
        List<StoredHome> stacks = all().stream()
                .filter(home -> home.getVolumes().contains(Volumes.STACK))
                .toList();
        Map<String, Set<String>> dependencies = stacks.isEmpty() ? Map.of() : Plans.allDependencies(plan);
        for (StoredHome home : stacks) {
            Set<String> names = dependencies.get(home.getWorkload());
            if (names != null) {
                home.setDependsOn(List.copyOf(names));
                save(home);
            }
        }
    }

    private StoredHome findOrCreate(Instance instance) {
        return Objects.requireNonNullElseGet(
                of(instance.workload()).get(instance.replica()),
                () -> StoredHome.newBuilder()
                        .setWorkload(instance.workload())
                        .setReplica(instance.replica())
                        .setNode(instance.placedNode())
                        .build());
    }

    private static void forgetReports(StoredHome home, Collection<String> volumes) {
        home.setMissing(without(home.getMissing(), volumes));
        Map<String, Long> sizes = new HashMap<>(home.getSizes());
        sizes.keySet().removeAll(volumes);
        home.setSizes(sizes);
        if (volumes.contains(Volumes.VM_DISK)) {
            home.setSetAsideBytes(0);
        }
    }

    private static List<String> with(List<String> names, Collection<String> more) {
        return Stream.concat(names.stream(), more.stream()).distinct().sorted().toList();
    }

    private static List<String> without(List<String> names, Collection<String> unwanted) {
        return names.stream().filter(name -> !unwanted.contains(name)).toList();
    }

    private void save(StoredHome home) {
        of(home.getWorkload()).put(home.getReplica(), ledger.put(key(home), home));
    }

    private StoreKey<StoredHome> key(StoredHome home) {
        return Tables.HOMES.key(environment, home.getWorkload(), home.getReplica());
    }
}
