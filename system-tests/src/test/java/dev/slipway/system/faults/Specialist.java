package dev.slipway.system.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Builds;
import dev.slipway.system.harness.Workload;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Someone who keeps using one feature in an environment of their own, and checks what that feature promises. */
abstract class Specialist {

    final Scene scene;
    final Gateways gateways;
    final String environment;
    final String path;

    /** How often a promise was put to the test. */
    int checks;

    private int releases;

    Specialist(Scene scene, String environment) {
        this.scene = scene;
        this.environment = environment;
        gateways = scene.gateways();
        path = "/v1/environments/" + environment;
    }

    static List<Specialist> all(Scene scene) {
        return List.of(
                new Uploader(scene),
                new SecretKeeper(scene),
                new Runner(scene),
                new VolumeKeeper(scene),
                new BuildServer(scene),
                new TokenIssuer(scene),
                new Releaser(scene),
                new Shipper(scene));
    }

    /** While the cluster is whole. */
    void prepare() {}

    abstract void act();

    /** Once it is whole again. */
    void finish() {}

    /** However the work has ended. */
    void leave() {}

    String summary() {
        return environment + " " + checks;
    }

    final String nextRelease() {
        return environment + "." + ++releases;
    }

    /** Returns its end if it has succeeded. Why it has not is the checker's business. */
    final Optional<JsonNode> deploy(Workload... workloads) {
        return gateways.submit("POST", path + "/deployments", Workload.plan(workloads), false)
                .flatMap(this::success);
    }

    /** For a cluster that is whole. */
    final void deploySuccessfully(Workload... workloads) {
        expectSuccess(gateways.submit("POST", path + "/deployments", Workload.plan(workloads), false));
    }

    final void expectSuccess(Optional<String> id) {
        JsonNode end = gateways.awaitEnd(id.orElseThrow());
        assertThat(end.path("state").asString()).as("%s", end).isEqualTo("SUCCEEDED");
    }

    final Optional<JsonNode> success(String id) {
        return Optional.of(gateways.awaitEnd(id))
                .filter(end -> end.path("state").asString().equals("SUCCEEDED"));
    }

    final void expect(Promise promise, String what, Object expected, Object found) {
        checks++;
        if (!expected.equals(found)) {
            scene.history()
                    .complain(promise, "%s in %s should be %s and is %s".formatted(what, environment, expected, found));
        }
    }

    /** Each instance of that release must have the build that {@link Builds} made under this name. */
    final void expectBuild(String release, String build) {
        scene.workloads().running(environment, release).stream()
                .flatMap(running -> running.read("release.properties").stream())
                .forEach(found ->
                        expect(Promise.AN_INSTANCE_GETS_WHAT_WAS_DEPLOYED, "the build", "release=" + build, found));
    }
}
