package dev.slipway.system.faults;

import dev.slipway.system.faults.rig.Rig;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.Patience;
import java.util.List;

/** A running cluster with all that an experiment on it needs. */
record Scene(Rig rig, History history, Gateways gateways, Workloads workloads, Hub hub) implements AutoCloseable {

    /** Kafka's partitioner puts these in the six partitions, one in each, so that every task has work. */
    static final List<String> ENVIRONMENTS = List.of("team-12", "team-0", "team-4", "team-1", "team-3", "team-11");

    /** Returns once every worker is online. */
    static Scene open(Rig rig) {
        var history = new History();
        var scene = new Scene(rig, history, new Gateways(rig, history), new Workloads(rig.folder()), new Hub());
        // Workloads are in sessions of their own, where Ctrl-C does not reach them.
        Runtime.getRuntime().addShutdownHook(new Thread(scene::close));
        try {
            rig.start();
            Patience.await("every worker is online").until(scene::allNodesAreOnline);
            return scene;
        } catch (RuntimeException | AssertionError e) {
            scene.close();
            throw e;
        }
    }

    boolean allNodesAreOnline() {
        return gateways.get("/v1/nodes")
                        .json()
                        .path("items")
                        .valueStream()
                        .filter(node -> node.path("state").asString().equals("ONLINE"))
                        .count()
                == rig.allMachines().size() + rig.plane().ownNodes().size();
    }

    @Override
    public void close() {
        rig.close();
        workloads.close();
        hub.close();
    }
}
