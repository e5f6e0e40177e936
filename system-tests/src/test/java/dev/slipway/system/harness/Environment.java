package dev.slipway.system.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** One environment, seen through the API. It exists once something has been deployed to it. */
public record Environment(Api api, String name, Hub hub) implements AutoCloseable {

    /** The two fields that only deployments change. */
    public record Outcome(String status, int version) {}

    public String path() {
        return "/v1/environments/" + name;
    }

    /** The sample app, as an artifact that no other workload has. */
    public Workload app(String workload) {
        return app(workload, "1");
    }

    public Workload app(String workload, String release) {
        return app(workload, hub.serve(Builds.zip(release, 0)));
    }

    /** The sample app from this file, on the platform's own node, with a port and a health check. */
    public Workload app(String workload, HubFile file) {
        return new Workload(
                workload,
                Map.of(
                        "artifact", file.artifact(),
                        "command", Builds.COMMAND,
                        "args", List.of(marker()),
                        "ports", Map.of("http", Map.of()),
                        "health", Map.of("http", "/"),
                        "node", "local"));
    }

    public Deployment submit(Workload... workloads) {
        return accepted(api.post(path() + "/deployments", Workload.plan(workloads)));
    }

    /** Submits the plan and waits for it to succeed. */
    public Deployment deploy(Workload... workloads) {
        return submit(workloads).succeeds();
    }

    public Deployment accepted(Reply reply) {
        return new Deployment(api, reply.expect(202).json().path("id").asString());
    }

    public JsonNode read() {
        return api.read(path());
    }

    public Outcome outcome() {
        JsonNode environment = read();
        return new Outcome(
                environment.path("status").asString(),
                environment.path("version").asInt());
    }

    public String health() {
        return read().path("health").asString();
    }

    public List<JsonNode> instances(String workload) {
        return read().path("instances")
                .valueStream()
                .filter(instance -> instance.path("workload").asString().equals(workload))
                .toList();
    }

    /** Where the running replicas listen on their port named http. */
    public List<String> addresses(String workload) {
        return instances(workload).stream()
                .filter(instance -> instance.path("stage").asString().equals("RUNNING"))
                .map(instance -> instance.path("addresses").path("http").asString())
                .toList();
    }

    public String address(String workload) {
        List<String> addresses = addresses(workload);
        assertThat(addresses)
                .as(() -> "the addresses of " + workload + " in " + read())
                .isNotEmpty();
        return addresses.get(0);
    }

    /** Asks the first running replica of the sample app about itself. */
    public AppReport ask(String workload) {
        return AppReport.from(address(workload));
    }

    /** The live processes of this environment's sample apps, by the system's account rather than Slipway's. */
    public List<ProcessHandle> processes() {
        return ProcessHandle.allProcesses()
                .filter(process -> process.info().commandLine().orElse("").contains(marker()))
                .toList();
    }

    /** Sets the clean-up going, and does not wait for it. */
    @Override
    public void close() {
        for (JsonNode deployment :
                api.get("/v1/deployments?environment=" + name).json().path("items")) {
            if (deployment.path("finishedAt").isNull()) {
                new Deployment(api, deployment.path("id").asString()).cancel();
            }
        }
        api.delete(path() + "?purge=true&abandon=true");
    }

    /** Tests that run side by side may choose the same name, but share no hub. */
    private String marker() {
        return "of-%s-in-%s.".formatted(name, hub.id());
    }

    /** A workload's artifact as a version has pinned it. */
    public JsonNode pinned(int version, String workload) {
        return api.read(path() + "/versions/" + version).at("/plan/workloads/" + workload + "/artifact");
    }
}
