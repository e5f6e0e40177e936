package dev.slipway.gateway.plan;

import dev.slipway.schemas.plan.Workload;
import java.util.Collection;
import java.util.stream.Stream;

/**
 * A stable port or a host name, which only one environment can have.
 *
 * @param value the number or the name
 * @param path where the plan asks for it
 */
public record Claim(String value, String path) {
    public static Stream<Claim> allOf(Collection<Workload> workloads) {
        return workloads.stream()
                .flatMap(workload -> workload.getPorts().entrySet().stream().flatMap(port -> {
                    String path = PlanRules.pathOf(workload) + ".ports." + port.getKey();
                    return Stream.ofNullable(port.getValue().getFront())
                            .flatMap(front -> Stream.concat(
                                    Stream.ofNullable(front.getStable())
                                            .map(number -> new Claim(number.toString(), path + ".stable")),
                                    front.getHosts().stream().map(host -> new Claim(host, path + ".hosts"))));
                }));
    }

    public String describe() {
        return (path.endsWith(".stable") ? "port " : "the name ") + value;
    }
}
