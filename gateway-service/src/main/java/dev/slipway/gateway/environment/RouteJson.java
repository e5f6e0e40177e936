package dev.slipway.gateway.environment;

import dev.slipway.gateway.deployment.DeploymentJson;
import dev.slipway.schemas.status.Failure;
import dev.slipway.schemas.status.RouteStatus;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

@Schema(name = "Route", description = "One port of a workload, as one node's proxy serves it")
record RouteJson(
        String workload,
        String port,
        String node,
        @Nullable String address,
        List<String> urls,
        boolean localOnly,
        List<String> unreachableNodes,
        DeploymentJson.@Nullable ErrorJson error,
        @Nullable String message) {
    static RouteJson of(RouteStatus route) {
        Failure error = route.getError();
        return new RouteJson(
                route.getWorkload(),
                route.getPort(),
                route.getNode(),
                route.getAddress(),
                route.getUrls(),
                route.getLocalOnly(),
                route.getUnreachableNodes(),
                error == null ? null : DeploymentJson.ErrorJson.of(error, List.of()),
                route.getMessage());
    }
}
