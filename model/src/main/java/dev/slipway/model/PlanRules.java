package dev.slipway.model;

import dev.slipway.schemas.plan.Protocol;
import dev.slipway.schemas.plan.Workload;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/** The rules across the workloads of a plan. */
final class PlanRules {

    private final Map<String, Workload> workloads = new LinkedHashMap<>();
    private final Findings findings;

    PlanRules(List<Workload> workloads, Findings findings) {
        workloads.forEach(workload -> this.workloads.put(workload.getName(), workload));
        this.findings = findings;
    }

    static String pathOf(Workload workload) {
        return Findings.child("workloads", workload.getName());
    }

    /** The rules that a workload can break whatever else its plan holds. */
    void checkAlone() {
        workloads.values().forEach(workload -> VariableRules.check(workload, List.of(), findings));
        checkPublishedPorts();
        FrontRules.check(workloads.values(), findings);
    }

    void check() {
        Set<String> visited = new HashSet<>();
        for (Workload workload : workloads.values()) {
            workload.getDependsOn()
                    .forEach(name -> checkExistence(
                            workload, JobRules.mounts(workload, name) ? "mounts" : "dependsOn", List.of(name)));
            JobRules.check(workload, workloads, findings);
            checkExistence(workload, "links", new TreeSet<>(workload.getLinks().values()));
            checkNamesAreFree(workload);
            findCycles(workload, new ArrayList<>(), visited);
            VariableRules.check(workload, dependenciesOf(workload), findings);
        }
        checkPublishedPorts();
        FrontRules.check(workloads.values(), findings);
    }

    private List<Workload> dependenciesOf(Workload workload) {
        return workload.getDependsOn().stream()
                .map(workloads::get)
                .filter(Objects::nonNull)
                .toList();
    }

    private void checkNamesAreFree(Workload workload) {
        workload.getLinks().forEach((host, linked) -> {
            if (!host.equals(linked)
                    && (host.equals(workload.getName())
                            || workload.getDependsOn().contains(host))) {
                findings.add(
                        pathOf(workload) + ".links",
                        "'" + host + "' leads to the workload of that name, and cannot lead to '" + linked + "'");
            }
        });
    }

    private void checkExistence(Workload workload, String key, Collection<String> names) {
        List<String> others = workloads.keySet().stream()
                .filter(name -> !name.equals(workload.getName()))
                .toList();
        for (String name : names) {
            if (!workloads.containsKey(name) && !findings.isFull()) {
                findings.add(
                        pathOf(workload) + "." + key,
                        "the plan has no workload named '" + name + "'" + Suggestions.hint(name, others));
            }
        }
    }

    private void findCycles(Workload workload, List<String> trail, Set<String> visited) {
        if (!visited.add(workload.getName())) {
            return;
        }
        trail.add(workload.getName());
        for (Workload dependency : dependenciesOf(workload)) {
            int start = trail.indexOf(dependency.getName());
            if (start < 0) {
                findCycles(dependency, trail, visited);
            } else {
                findings.add(
                        pathOf(workload) + ".dependsOn",
                        "dependency cycle: " + workload.getName() + " -> "
                                + String.join(" -> ", trail.subList(start, trail.size())));
            }
        }
        trail.remove(trail.size() - 1);
    }

    private void checkPublishedPorts() {
        Map<Integer, List<Publisher>> byPort = new HashMap<>();
        for (Workload workload : workloads.values()) {
            workload.getPorts().forEach((name, port) -> {
                Integer number = port.getPublished();
                if (number == null) {
                    return;
                }
                Publisher publisher = new Publisher(workload, pathOf(workload) + ".ports." + name, port.getProtocol());
                List<Publisher> earlier = byPort.computeIfAbsent(number, unused -> new ArrayList<>());
                earlier.stream()
                        .filter(publisher::excludes)
                        .findFirst()
                        .ifPresentOrElse(
                                other -> findings.add(
                                        publisher.path() + ".published",
                                        "port " + number + " is also published by " + other.path()
                                                + ", on the same node"),
                                () -> earlier.add(publisher));
            });
        }
    }

    private static boolean mustShareANode(Workload one, Workload other) {
        return (one.getNode() != null && Objects.equals(one.getNode(), other.getNode()))
                || covers(one, other)
                || covers(other, one);
    }

    /** Whether the first runs on every node that the second could be given. */
    private static boolean covers(Workload everywhere, Workload other) {
        return everywhere.getEveryNode()
                && everywhere.getNode() == null
                && other.getNodeLabels()
                        .entrySet()
                        .containsAll(everywhere.getNodeLabels().entrySet());
    }

    private record Publisher(Workload workload, String path, Protocol protocol) {

        /** A number is one workload's, which may use it for both protocols. */
        boolean excludes(Publisher other) {
            return workload.getName().equals(other.workload.getName())
                    ? protocol == other.protocol
                    : mustShareANode(workload, other.workload);
        }
    }
}
