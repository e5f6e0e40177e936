package dev.slipway.system.faults;

import dev.slipway.system.harness.Builds;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.Reply;
import dev.slipway.system.harness.Workload;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Someone who keeps changing one environment, and checks at once what only they can check. */
final class User {

    private final String environment;
    private final String path;
    private final Optional<Workload> keeper;
    private final Gateways gateways;
    private final Workloads workloads;
    private final Hub hub;
    private final History history;
    private final Random dice;
    private int releases;

    /** @param home the node of the environment's keeper; one without a keeper is deleted now and then */
    User(String environment, Optional<String> home, Scene scene, long seed) {
        this.environment = environment;
        path = "/v1/environments/" + environment;
        gateways = scene.gateways();
        workloads = scene.workloads();
        hub = scene.hub();
        history = scene.history();
        keeper = home.map(node -> workloads.service(Workloads.KEEPER, "kept").with("node", node));
        dice = new Random(seed);
    }

    /** For a cluster that is whole, where it must succeed. */
    void deploySuccessfully() {
        gateways.expectSuccess(deploy(nextRelease()));
    }

    void act() {
        String release = nextRelease();
        switch (dice.nextInt(12)) {
            case 0, 1 -> deploy(release).ifPresent(id -> cancel(id, release));
            case 2, 3 -> edit(release);
            case 4 -> deploy(release, workloads.job("migrate", release, 0)).ifPresent(id -> see(id, release));
            case 5 -> {
                Workload crash = workloads.job(Workloads.DOOMED, release, 1).with("dependsOn", List.of("web"));
                deploy(release, crash).ifPresent(id -> see(id, release));
            }
            case 6 -> submit("POST", "/rollback", release, Map.of("version", 1)).ifPresent(id -> see(id, release));
            case 7 ->
                (keeper.isEmpty()
                                ? submit("DELETE", "", release, "")
                                : submit("POST", "/workloads/web/restart", release, ""))
                        .ifPresent(id -> see(id, release));
            case 8 -> {
                String second = nextRelease();
                Optional<String> ahead = deploy(release);
                Optional<String> behind = deploy(second);
                ahead.ifPresent(id -> see(id, release));
                behind.ifPresent(id -> see(id, second));
            }
            default -> deploy(release).ifPresent(id -> see(id, release));
        }
        Naps.take(Duration.ofMillis(dice.nextInt(500)));
    }

    private void cancel(String id, String release) {
        Naps.take(Duration.ofMillis(dice.nextInt(400)));
        gateways.send("POST", "/v1/deployments/" + id + "/cancel", "");
        see(id, release);
    }

    private void edit(String release) {
        Reply opened = gateways.send("POST", path + "/sessions", "");
        if (opened.status() != 201) {
            return;
        }
        String id = opened.json().path("id").asString();
        String session = "/sessions/" + id;
        int edited = gateways.send(
                        "PUT", path + session + "/workloads/web", web(release).fields())
                .status();
        JsonNode seen = gateways.get(path).json();
        if (edited != 200
                || seen.path("openSessions")
                        .valueStream()
                        .noneMatch(open -> open.path("id").asString().equals(id)
                                && open.path("dirty").asBoolean())) {
            history.complain(
                    Promise.WHAT_WAS_SEEN_IS_SEEN_EVERYWHERE,
                    "an edit of session %s got %d, and then the environment was %s".formatted(id, edited, seen));
        }
        submit("POST", session + "/deploy", release, "").ifPresent(deployment -> see(deployment, release));
        gateways.send("DELETE", path + session, "");
    }

    private Optional<String> deploy(String release, Workload... more) {
        Workload[] all = Stream.of(Stream.of(web(release)), keeper.stream(), Stream.of(more))
                .flatMap(some -> some)
                .toArray(Workload[]::new);
        return submit("POST", "/deployments", release, Workload.plan(all));
    }

    /** An environment without a keeper may have been deleted, and an old version may have been pruned. */
    private Optional<String> submit(String method, String route, String release, Object body) {
        return gateways.submit(
                method,
                path + route + "?message=" + release,
                body,
                !route.equals("/deployments") && (keeper.isEmpty() || route.equals("/rollback")));
    }

    private Workload web(String release) {
        Workload web = workloads.service("web", release).with("replicas", dice.nextInt(1, 3));
        return dice.nextInt(4) == 0
                ? web.with(
                        "artifact",
                        hub.serve(Builds.zip(release, 64 * Builds.KIB)).artifact())
                : web;
    }

    private void see(String id, String release) {
        JsonNode end = gateways.awaitEnd(id);
        if (end.path("state").asString().equals("SUCCEEDED")) {
            JsonNode seen = gateways.get(path).json();
            if (seen.path("version").asLong(0) < end.path("version").asLong(0)) {
                history.complain(
                        Promise.WHAT_WAS_SEEN_IS_SEEN_EVERYWHERE,
                        "after %s the environment was %s".formatted(end, seen));
            }
            return;
        }
        List<String> unconfirmed = end.path("unconfirmedNodes")
                .valueStream()
                .map(JsonNode::asString)
                .toList();
        workloads.running().stream()
                .map(Workloads.Running::instance)
                .filter(left -> left.release().equals(release) && !unconfirmed.contains(left.node()))
                .forEach(left -> history.complain(
                        Promise.NOTHING_GOES_ON_AFTER_THE_END, "%s ran after %s".formatted(left, end)));
    }

    private String nextRelease() {
        return environment + "." + ++releases;
    }
}
