package dev.slipway.orchestrator.simulation;

import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.plan.PinState;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.Workload;
import java.util.stream.Stream;

/** A confirmed pin opens every cache, so it is of content that a node has got for the environment, from that source. A linked node's word for that is not enough. */
final class AConfirmedPinIsTrue extends Invariant {

    @Override
    void afterDecision(World world) {
        Stream<Workload> assigned = world.observed.wanted().stream().map(Generation::getDefinition);
        Stream.concat(assigned, world.observed.current().getWorkloads().stream())
                .map(workload -> workload.getArtifact().getSource())
                .filter(source -> source.getPinState() == PinState.CONFIRMED)
                .forEach(source ->
                        require(isTrue(source, world), () -> source + " is confirmed, after " + world.fetched));
    }

    private boolean isTrue(Source source, World world) {
        return world.fetched.contains(source.getSha256()) && !Workloads.contradictsItsPin(source);
    }
}
