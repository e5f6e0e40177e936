package dev.slipway.system;

import static dev.slipway.system.harness.Patience.await;

import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Worker;
import dev.slipway.system.harness.Workload;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The part of a {@link DataRecording} that has a linked node, a secret, a schedule, hooks, and deployments under way. */
final class TeamRecording {

    static final String FAR = "/v1/environments/far";
    static final String CHORES = "/v1/environments/chores";
    static final String PASSWORD = "made for the recording";

    private TeamRecording() {}

    /** Stops the node on the way, and gives the routes whose answers are to last. */
    static List<String> live(Api api, Worker node, ObjectNode notes) {
        List.of(FAR, CHORES)
                .forEach(path -> api.put(path + "/secrets/password", PASSWORD).expect(201));

        Workload chore = Workload.script("chore", "test \"$PASSWORD\" = '" + PASSWORD + "'")
                .with("lifecycle", "job")
                .with("schedule", "*/5 * * * * *")
                .with("secrets", Map.of("PASSWORD", "password"));
        submit(api, CHORES, chore).succeeds();

        submit(api, FAR, keeper(node, "one")).succeeds();
        // A canary that had been started would be found gone at the next start, which fails its deployment.
        node.stop();
        Deployment underWay =
                submit(api, FAR, keeper(node, "two").with("update", Map.of("canary", Map.of("approve", true))));
        await("the node has been given the canary")
                .until(() -> underWay.read().findValuesAsString("node").contains(node.id()));
        Deployment queued = submit(api, FAR, keeper(node, "three"));
        await("the schedule has had a run")
                .until(() ->
                        api.read(CHORES + "/runs").findValuesAsString("state").contains("SUCCEEDED"));

        notes.put("node", node.id()).put("underWay", underWay.id()).put("queued", queued.id());
        for (String kind : List.of("jenkins", "github")) {
            JsonNode hook = api.post("/v1/artifacts/app/hooks", Map.of("kind", kind))
                    .expect(201)
                    .json();
            notes.putObject(kind)
                    .put("path", "/hooks/" + hook.required("id").asString())
                    .put("secret", hook.required("secret").asString());
        }
        return List.of(FAR + "/versions", FAR + "/secrets", CHORES + "/versions", CHORES + "/secrets");
    }

    private static Workload keeper(Worker node, String release) {
        return Workload.script("keeper", "exec sleep 600")
                .with("env", Map.of("RELEASE", release))
                .on(node)
                .with("secrets", Map.of("PASSWORD", "password"))
                .with("health", Map.of("minUptime", "500ms"));
    }

    private static Deployment submit(Api api, String environment, Workload workload) {
        return new Deployment(
                api,
                api.post(environment + "/deployments", Workload.plan(workload))
                        .expect(202)
                        .json()
                        .required("id")
                        .asString());
    }
}
