package dev.slipway.system.faults;

import dev.slipway.system.harness.Builds;
import dev.slipway.system.harness.Workload;
import java.util.List;
import java.util.Optional;
import java.util.Set;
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

    /** Last of all: does what a Slipway with a bug would, and checks again. Returns what that should have broken. */
    Set<Promise> plantAFault() {
        return Set.of();
    }

    String summary() {
        return environment + " " + checks;
    }

    final String nextRelease() {
        releases++;
        return lastRelease();
    }

    final String lastRelease() {
        return environment + "." + releases;
    }

    /** The one instance of the last release. */
    final Workloads.Running instance() {
        return scene.workloads().running(environment, lastRelease()).get(0);
    }

    /** Returns its end if it has succeeded. Why it has not is the checker's business. */
    final Optional<JsonNode> deploy(Workload... workloads) {
        return gateways.submit("POST", path + "/deployments", Workload.plan(workloads), false)
                .flatMap(this::success);
    }

    /** For a cluster that is whole. */
    final void deploySuccessfully(Workload... workloads) {
        gateways.expectSuccess(gateways.submit("POST", path + "/deployments", Workload.plan(workloads), false));
    }

    final Optional<JsonNode> success(String id) {
        return Optional.of(gateways.awaitEnd(id))
                .filter(end -> end.path("state").asString().equals("SUCCEEDED"));
    }

    /** Returns whether it holds. */
    final boolean expect(Promise promise, String what, Object expected, Object found) {
        checks++;
        if (!expected.equals(found)) {
            scene.history()
                    .complain(promise, "%s in %s should be %s and is %s".formatted(what, environment, expected, found));
            return false;
        }
        return true;
    }

    /** Each must have the build that {@link Builds} made under this name. */
    final void expectBuild(List<Workloads.Running> instances, String build) {
        instances.stream()
                .flatMap(running -> running.read("release.properties").stream())
                .forEach(found ->
                        expect(Promise.AN_INSTANCE_GETS_WHAT_WAS_DEPLOYED, "the build", "release=" + build, found));
    }
}
