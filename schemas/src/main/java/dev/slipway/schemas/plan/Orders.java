package dev.slipway.schemas.plan;

import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.node.Intent;
import dev.slipway.schemas.node.Retirement;
import java.util.List;
import java.util.Map;

/** What an assignment tells its node to do, without the details. A node answers equal orders with its present state. */
public record Orders(List<Map.Entry<Long, Intent>> generations, List<Retirement> retirements) {

    public static Orders of(Assignment assignment) {
        return new Orders(
                assignment.getGenerations().stream()
                        .map(generation -> Map.entry(generation.getNumber(), generation.getIntent()))
                        .toList(),
                assignment.getRetirements());
    }
}
