package dev.slipway.orchestrator.volume;

import static java.util.Objects.requireNonNull;

import dev.slipway.orchestrator.environment.Action;
import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.EnvironmentScope;
import dev.slipway.orchestrator.environment.Phase;
import dev.slipway.orchestrator.environment.VolumeLocation;
import dev.slipway.orchestrator.status.RefusalKind;
import dev.slipway.orchestrator.status.Refused;
import dev.slipway.orchestrator.status.VolumeStatus;
import java.util.List;
import java.util.stream.Stream;

/** Gives up data that a user has declared gone. Nothing is deleted. */
public final class Abandonment {

    private Abandonment() {}

    /** All that is on a node that has been forgotten, so that it is placed anew. */
    public static List<Action> ofNode(Environment environment, String node) {
        return Stream.<Action>concat(
                        environment.allInstances().stream()
                                .filter(instance -> node.equals(instance.node()) && !instance.is(Phase.ENDED))
                                .map(instance -> new Action.Drop(instance.generation())),
                        environment.volumes().all().stream()
                                .filter(location -> location.node().equals(node))
                                .map(location -> new Action.ForgetVolumes(location, location.volumes())))
                .toList();
    }

    /**
     * Lets the node make it again, or forgets it if the plan has no use for it. No generation makes a volume once it has
     * started, so those that use it are replaced.
     */
    public static List<Action> ofVolume(EnvironmentScope scope, String workload, int replica, String name)
            throws Refused {
        Environment environment = scope.environment();
        String path = workload + "/" + replica + "/" + name;
        var inventory = new Inventory(environment, scope.current().atItsWidest());
        VolumeStatus volume = inventory
                .find(workload, replica, name)
                .orElseThrow(() -> new Refused(RefusalKind.NOT_FOUND, scope.name() + " has no volume " + path + "."));
        if (volume.state() != VolumeStatus.State.MISSING) {
            throw new Refused(
                    RefusalKind.CONFLICT,
                    "Only a MISSING volume can be abandoned, and " + path + " is " + volume.state() + ".");
        }
        if (scope.running().isPresent()) {
            throw new Refused(RefusalKind.CONFLICT, "A deployment is running. Abandon " + path + " once it has ended.");
        }
        VolumeLocation location =
                requireNonNull(environment.volumes().of(workload).get(replica));
        return Stream.<Action>concat(
                        Stream.of(
                                inventory.unused(location).contains(name)
                                        ? new Action.ForgetVolumes(location, List.of(name))
                                        : new Action.RenewVolume(location, name)),
                        environment.instances().stream()
                                .filter(instance -> instance.isAssigned() && instance.uses(location, name))
                                .map(instance -> new Action.Retire(instance.generation())))
                .toList();
    }
}
