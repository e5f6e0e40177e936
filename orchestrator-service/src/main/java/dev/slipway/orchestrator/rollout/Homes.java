package dev.slipway.orchestrator.rollout;

import dev.slipway.orchestrator.state.Ledger;
import dev.slipway.orchestrator.state.Table.StoreKey;
import dev.slipway.orchestrator.state.Tables;
import dev.slipway.schemas.store.StoredHome;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Which node has each instance's volumes. They outlive the instance, and bring its successors to the same node. */
final class Homes {

    private final Ledger ledger;
    private final String environment;
    private final Map<String, Map<Integer, StoredHome>> byWorkload = new HashMap<>();

    Homes(Ledger ledger, String environment) {
        this.ledger = ledger;
        this.environment = environment;
        ledger.readAll(Tables.HOMES.key(environment))
                .forEach(home -> of(home.getWorkload()).put(home.getReplica(), home));
    }

    /** By replica. */
    Map<Integer, StoredHome> of(String workload) {
        return byWorkload.computeIfAbsent(workload, name -> new TreeMap<>());
    }

    List<StoredHome> all() {
        return byWorkload.values().stream()
                .flatMap(homes -> homes.values().stream())
                .toList();
    }

    /** Notes the volumes of an instance that is about to run. */
    void settle(Instance instance) {
        Set<String> volumes = new TreeSet<>(instance.stored.getVolumes());
        if (volumes.isEmpty()) {
            return;
        }
        StoredHome known = of(instance.workload()).get(instance.replica());
        if (known != null) {
            volumes.addAll(known.getVolumes());
        }
        save(new StoredHome(
                instance.workload(),
                instance.replica(),
                instance.placedNode(),
                new ArrayList<>(volumes),
                List.of(),
                List.of(),
                Map.of(),
                List.of()));
    }

    void remove(StoredHome home, Collection<String> volumes) {
        List<String> left = home.getVolumes().stream()
                .filter(volume -> !volumes.contains(volume))
                .toList();
        if (left.isEmpty()) {
            of(home.getWorkload()).remove(home.getReplica());
            ledger.delete(key(home));
        } else {
            save(new StoredHome(
                    home.getWorkload(),
                    home.getReplica(),
                    home.getNode(),
                    left,
                    List.of(),
                    List.of(),
                    Map.of(),
                    List.of()));
        }
    }

    private void save(StoredHome home) {
        of(home.getWorkload()).put(home.getReplica(), ledger.put(key(home), home));
    }

    private StoreKey<StoredHome> key(StoredHome home) {
        return Tables.HOMES.key(environment, home.getWorkload(), home.getReplica());
    }
}
