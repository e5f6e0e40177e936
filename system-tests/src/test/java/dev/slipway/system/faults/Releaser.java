package dev.slipway.system.faults;

import dev.slipway.system.harness.Builds;
import dev.slipway.system.harness.Patience;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Visitors;
import dev.slipway.system.harness.Workload;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Puts canaries behind a stable address that is under load. In turn it approves one, cancels one, and has one fail. */
final class Releaser extends Specialist {

    /** The message of a deployment whose build fails every other request. */
    static final String FLAWED = "flawed";

    private final int port = Program.freePort();
    private Visitors visitors;
    private String serving;
    private int turn;

    Releaser(Scene scene) {
        super(scene, "canaries");
    }

    @Override
    void prepare() {
        serving = nextRelease();
        deploySuccessfully(web(serving, Map.of("approve", true)));
        visitors = new Visitors("http://127.0.0.1:" + port);
    }

    @Override
    void act() {
        String release = nextRelease();
        JsonNode end = switch (turn++ % 3) {
            case 0 -> decide(release, "/approve?checkpoint=1");
            case 1 -> decide(release, "/cancel");
            default -> bakeAFlawedOne(release);
        };
        if (end.path("state").asString().equals("SUCCEEDED")) {
            serving = release;
        }
        expectOnlyAnswers(visitors.haveSeen());
        Set<String> afterwards = visitors.haveSeen();
        expectOnlyAnswers(afterwards);
        if (end.path("unconfirmedNodes").isEmpty()) {
            expect(Promise.NOTHING_GOES_ON_AFTER_THE_END, "what answers after " + end, Set.of(serving), afterwards);
        }
    }

    @Override
    void leave() {
        if (visitors != null) {
            visitors.close();
        }
    }

    @Override
    Set<Promise> plantAFault() {
        try (var late = new Visitors("http://127.0.0.1:" + port)) {
            Patience.await("a request meets no instance").until(() -> {
                scene.workloads()
                        .running(environment, serving)
                        .forEach(running -> running.process().destroyForcibly());
                return !expectOnlyAnswers(late.haveSeen());
            });
        }
        return Set.of(Promise.NO_REQUEST_IS_DROPPED);
    }

    private JsonNode decide(String release, String decision) {
        String id = submit(web(release, Map.of("traffic", "30%", "approve", true)), "sound");
        if (gateways.follow(id, seen -> seen.hasNonNull("awaiting")).hasNonNull("awaiting")) {
            gateways.send("POST", "/v1/deployments/" + id + decision, "");
        }
        return gateways.awaitEnd(id);
    }

    private JsonNode bakeAFlawedOne(String release) {
        Workload web = web(release, Map.of("traffic", "50%", "bake", "4m"));
        JsonNode end = gateways.awaitEnd(submit(Workloads.withVariable(web, "FAIL_EVERY", "2"), FLAWED));
        expect(
                Promise.A_FLAWED_CANARY_IS_ROLLED_BACK,
                "the state of " + end,
                "FAILED",
                end.path("state").asString());
        return end;
    }

    private String submit(Workload web, String message) {
        return gateways.submit("POST", path + "/deployments?message=" + message, Workload.plan(web), false)
                .orElseThrow();
    }

    private boolean expectOnlyAnswers(Set<String> seen) {
        return expect(
                Promise.NO_REQUEST_IS_DROPPED,
                "what came in place of an answer",
                List.of(),
                seen.stream().filter(answer -> !answer.startsWith(environment)).toList());
    }

    /** On one node, since all share an address, and only the first to need the port would get it. */
    private Workload web(String release, Map<String, Object> canary) {
        return scene.workloads()
                .app("web", release)
                .with("artifact", scene.hub().serve(Builds.zip(release, 0)).artifact())
                .with("node", scene.rig().machines().get(1).name())
                .with("ports", Map.of("http", Map.of("stable", port)))
                .with("update", Map.of("grace", "0s", "canary", canary));
    }
}
