package dev.slipway.model;

import dev.slipway.schemas.plan.Workload;
import java.util.Collection;
import java.util.List;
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

    /** Several environments may publish one port, on different nodes. But any node may get a proxy. */
    public static Stream<Claim> publishedBy(Collection<Workload> workloads) {
        return workloads.stream()
                .flatMap(workload -> workload.getPorts().entrySet().stream()
                        .filter(port -> port.getValue().getPublished() != null)
                        .map(port -> new Claim(
                                port.getValue().getPublished().toString(),
                                PlanRules.pathOf(workload) + ".ports." + port.getKey() + ".published")));
    }

    /** As environments list it. */
    public String listed() {
        return path.endsWith(".published") ? "published:" + value : value;
    }

    /** The entries of other environments that rule it out. */
    public List<String> rivals() {
        return path.endsWith(".stable") ? List.of(value, "published:" + value) : List.of(value);
    }

    public String describe() {
        return (path.endsWith(".hosts") ? "the name " : "port ") + value;
    }
}
