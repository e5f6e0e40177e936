package dev.slipway.cli.api;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * One replica of a workload on one node.
 *
 * @param node empty until it is placed
 * @param role what a deployment does with it; empty outside one
 * @param version the newest that has its definition; 0 while only a running deployment has
 */
public record Instance(
        String workload,
        long replica,
        String node,
        String stage,
        String role,
        String message,
        String errorCode,
        Optional<Progress> progress,
        Map<String, String> addresses,
        long restarts,
        boolean unhealthy,
        Optional<LastExit> lastExit,
        boolean crashLooping,
        long version,
        boolean job) {

    /** The instances of a deployment or an environment. */
    public static List<Instance> allOf(Json owner) {
        return owner.list("instances").stream().map(Instance::of).toList();
    }

    private static Instance of(Json json) {
        Map<String, String> addresses = new TreeMap<>();
        json.map("addresses").forEach((port, address) -> addresses.put(port, address.text()));
        return new Instance(
                json.text("workload"),
                json.number("replica"),
                json.text("node"),
                json.text("stage"),
                json.text("role"),
                json.text("message"),
                json.text("errorCode"),
                json.has("progress") ? Optional.of(Progress.of(json.get("progress"))) : Optional.empty(),
                addresses,
                json.number("restarts"),
                json.has("healthy") && !json.flag("healthy"),
                json.has("lastExit") ? Optional.of(LastExit.of(json.get("lastExit"))) : Optional.empty(),
                json.flag("crashLooping"),
                json.number("version"),
                json.flag("job"));
    }

    /** A job does its work in the stage STARTING, which people know as running. */
    public static String stageForPeople(String stage, boolean job) {
        return job && stage.equals("STARTING") ? "RUNNING" : stage;
    }

    public String stageForPeople() {
        return stageForPeople(stage, job);
    }

    public String name() {
        return workload + "/" + replica;
    }

    /** As a URL where the port's name tells the protocol, and otherwise with that name before it. */
    public List<String> links() {
        return addresses.entrySet().stream()
                .map(port -> link(port.getKey(), port.getValue()))
                .toList();
    }

    public static String link(String port, String address) {
        return port + (port.matches("https?") ? "://" : " ") + address;
    }
}
