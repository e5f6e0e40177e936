package dev.slipway.orchestrator.placement;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one instance asks of placement.
 *
 * @param required the only node that will do
 * @param previous where the instance is or last was, and would like to stay
 * @param refusedBy nodes that have said that they have no room
 */
public record PlacementRequest(
        @Nullable String required, @Nullable String previous, List<String> refusedBy) {

    /** Of an instance that can go anywhere and has been nowhere. */
    public static final PlacementRequest ANYWHERE = new PlacementRequest(null, null, List.of());
}
