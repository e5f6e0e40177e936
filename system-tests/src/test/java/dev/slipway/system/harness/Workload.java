package dev.slipway.system.harness;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One entry of a plan. Immutable, so that a test can deploy it again or make the next version from it. */
public record Workload(String name, Map<String, Object> fields) {

    /** Unless a test sets {@code update.settle}, it is 0s: the default would add ten seconds to every batch. */
    public Workload {
        Map<Object, Object> update = new LinkedHashMap<>((Map<?, ?>) fields.getOrDefault("update", Map.of()));
        update.putIfAbsent("settle", "0s");
        fields = new LinkedHashMap<>(fields);
        fields.put("update", update);
    }

    /** A shell script with no artifact, on the platform's own node. */
    public static Workload script(String name, String script) {
        return new Workload(name, Map.of("command", List.of("/bin/sh", "-c", script), "node", "local"));
    }

    /** Prints "out of luck" and exits with 17. */
    public static Workload crashing(String name) {
        return script(name, "echo out of luck >&2; exit 17");
    }

    public static Map<String, Object> plan(Workload... workloads) {
        Map<String, Object> byName = new LinkedHashMap<>();
        for (Workload workload : workloads) {
            byName.put(workload.name, workload.fields);
        }
        return Map.of("workloads", byName);
    }

    public static String planAsJson(Workload... workloads) {
        return Api.JSON.writeValueAsString(plan(workloads));
    }

    /** Sets a key of the plan's syntax, to a scalar, a list or a map. */
    public Workload with(String key, Object value) {
        Map<String, Object> changed = new LinkedHashMap<>(fields);
        changed.put(key, value);
        return new Workload(name, changed);
    }

    public Workload without(String key) {
        Map<String, Object> changed = new LinkedHashMap<>(fields);
        changed.remove(key);
        return new Workload(name, changed);
    }

    /** Sets one key inside {@code artifact}. */
    public Workload withArtifact(String key, Object value) {
        Map<Object, Object> artifact = new LinkedHashMap<>((Map<?, ?>) fields.getOrDefault("artifact", Map.of()));
        artifact.put(key, value);
        return with("artifact", artifact);
    }

    public Workload on(Worker worker) {
        return with("node", worker.id());
    }

    /** Leaves the choice of a node to the orchestrator. Not for the shared platform, whose workers come and go. */
    public Workload anywhere() {
        return without("node");
    }
}
