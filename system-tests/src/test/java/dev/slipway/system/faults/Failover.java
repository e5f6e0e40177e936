package dev.slipway.system.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.faults.rig.Member;
import dev.slipway.system.harness.Patience;
import dev.slipway.system.harness.Reply;
import dev.slipway.system.harness.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Measures how long deployments stand still after a kill, and whether requests are accepted meanwhile. */
final class Failover {

    /** How long both orchestrators are left to share the work and warm their standbys. */
    private static final Duration CALM = Duration.ofSeconds(10);

    /** A deployment, from when it was sent until it was seen to succeed. */
    private record Trip(String environment, Instant sent, Instant succeeded) {}

    private final Queue<Trip> trips = new ConcurrentLinkedQueue<>();
    private final AtomicInteger requests = new AtomicInteger();
    private final AtomicInteger refusals = new AtomicInteger();

    /** Kills each orchestrator in turn, together with one of the gateways, and prints the figures. */
    void measure(Scene scene, int kills) {
        var crew = new Crew();
        Scene.ENVIRONMENTS.forEach(environment -> crew.keep(() -> deploy(scene, environment)));
        crew.add(() -> {
            awaitEveryEnvironment(Instant.now());
            for (int kill = 0; kill < kills; kill++) {
                Duration pause = kill(
                        scene.rig().orchestrators().get(kill % 2),
                        scene.rig().gateways().get(1));
                System.out.printf(
                        "%.1f s from a kill until every partition had finished a new deployment%n",
                        pause.toMillis() / 1e3);
            }
            crew.dismiss();
        });
        crew.await();
        System.out.printf(
                "The other gateway answered %d of %d requests with 202%n",
                requests.get() - refusals.get(), requests.get());
        assertThat(refusals)
                .as("requests that the other gateway did not accept")
                .hasValue(0);
    }

    private Duration kill(Member... victims) {
        Naps.take(CALM);
        Stream.of(victims).forEach(Member::kill);
        Instant killed = Instant.now();
        Duration pause = Duration.between(killed, awaitEveryEnvironment(killed));
        Stream.of(victims).forEach(Member::start);
        Stream.of(victims).forEach(Member::awaitUp);
        return pause;
    }

    /** When the last environment first finished a deployment that was sent after that time. */
    private Instant awaitEveryEnvironment(Instant after) {
        Map<String, Instant> firsts = Patience.await("a deployment in each environment")
                .until(
                        () -> trips.stream()
                                .filter(trip -> trip.sent().isAfter(after))
                                .collect(Collectors.toMap(Trip::environment, Trip::succeeded, (first, later) -> first)),
                        found -> found.size() == Scene.ENVIRONMENTS.size());
        return Collections.max(firsts.values());
    }

    /** Always through the gateway that is never killed. */
    private void deploy(Scene scene, String environment) {
        String key = UUID.randomUUID().toString();
        Object plan = Workload.plan(scene.workloads().service("web", key));
        Instant sent = Instant.now();
        requests.incrementAndGet();
        Optional<Reply> accepted = scene.gateways()
                .attempt(0, "POST", "/v1/environments/" + environment + "/deployments", plan, key)
                .filter(reply -> reply.status() == 202);
        if (accepted.isEmpty()) {
            refusals.incrementAndGet();
            return;
        }
        JsonNode end =
                scene.gateways().awaitEnd(accepted.get().json().path("id").asString());
        assertThat(end.path("state").asString()).as("%s", end).isEqualTo("SUCCEEDED");
        trips.add(new Trip(environment, sent, Instant.now()));
        Naps.take(Duration.ofMillis(200));
    }
}
