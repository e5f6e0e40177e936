package dev.slipway.system.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.faults.rig.Member;
import dev.slipway.system.harness.Patience;
import dev.slipway.system.harness.Reply;
import dev.slipway.system.harness.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Measures how long deployments stand still after a kill, and whether requests are accepted meanwhile. */
final class Failover {

    /** How long both orchestrators are left to share the work and warm their standbys. */
    private static final Duration CALM = Duration.ofSeconds(10);

    /** A deployment, from when it was sent until it was seen to succeed. */
    private record Trip(String environment, Instant sent, Instant succeeded) {}

    /** A client saw a revision that an orchestrator had made. */
    private record Move(String environment, Instant seen) {}

    private final Queue<Move> moves = new ConcurrentLinkedQueue<>();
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
                kill(
                        scene.rig().orchestrators().get(kill % 2),
                        scene.rig().gateways().get(1));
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

    private void kill(Member... victims) {
        Naps.take(CALM);
        Instant killed = Instant.now();
        Stream.of(victims).forEach(Member::kill);
        Instant finished = awaitEveryEnvironment(Instant.now());
        Instant moving = Collections.max(Scene.ENVIRONMENTS.stream()
                .map(environment -> endOfLongestStandstill(environment, killed))
                .toList());
        System.out.printf(
                "After a kill, every partition moved again within %.1f s, and had finished a new deployment within %.1f s%n",
                Duration.between(killed, moving).toMillis() / 1e3,
                Duration.between(killed, finished).toMillis() / 1e3);
        Stream.of(victims).forEach(Member::start);
        Stream.of(victims).forEach(Member::awaitUp);
    }

    /** Not simply the first move after the kill, which the victim may still have made. */
    private Instant endOfLongestStandstill(String environment, Instant since) {
        List<Instant> times = Stream.concat(
                        Stream.of(since),
                        moves.stream()
                                .filter(move -> move.environment().equals(environment))
                                .map(Move::seen)
                                .filter(since::isBefore))
                .toList();
        return IntStream.range(1, times.size())
                .boxed()
                .max(Comparator.comparing(index -> Duration.between(times.get(index - 1), times.get(index))))
                .map(times::get)
                .orElseThrow();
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
        var revision = new AtomicLong();
        JsonNode end = scene.gateways().follow(accepted.get().json().path("id").asString(), seen -> {
            if (seen.path("revision").asLong()
                    > revision.getAndSet(seen.path("revision").asLong())) {
                moves.add(new Move(environment, Instant.now()));
            }
            return false;
        });
        moves.add(new Move(environment, Instant.now()));
        assertThat(end.path("state").asString()).as("%s", end).isEqualTo("SUCCEEDED");
        trips.add(new Trip(environment, sent, Instant.now()));
        Naps.take(Duration.ofMillis(200));
    }
}
