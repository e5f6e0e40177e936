package dev.slipway.system.faults;

import dev.slipway.system.faults.rig.Rig;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Holds the clients' history, the topics and the process table up against the promises. For a cluster at rest. */
final class Checker {

    private static final Set<String> ORCHESTRATOR_INPUTS =
            Set.of("slipway.requests", "slipway.stage-events", "slipway.fleet-changes", Topics.HEARTBEATS);

    /** A stretch of time for which a node was called LOST. */
    private record Loss(String node, Instant began, Instant ended) {}

    private final Scene scene;
    private final History history;
    private final Topics topics;

    Checker(Scene scene) {
        this.scene = scene;
        history = scene.history();
        topics = new Topics(scene.rig());
    }

    List<Violation> violations() {
        Map<String, List<JsonNode>> snapshots = snapshots();
        Map<String, List<History.Reading>> readings =
                history.readings().stream().collect(Collectors.groupingBy(History.Reading::id));
        return Stream.of(
                        history.complaints().stream(),
                        as(Promise.EVERY_202_ENDS_ONCE, wrongEnds(snapshots, readings)),
                        as(Promise.A_RETRY_MAKES_NO_SECOND_DEPLOYMENT, unaskedFor(snapshots)),
                        as(
                                Promise.NO_REVISION_GOES_BACK,
                                snapshots.values().stream().flatMap(Checker::stepsBackOnTopic)),
                        as(
                                Promise.NO_REVISION_GOES_BACK,
                                readings.values().stream().flatMap(Checker::stepsBackOverHttp)),
                        as(Promise.NO_ID_IS_404, notFound()),
                        as(Promise.WHAT_RUNS_IS_WHAT_THE_API_SAYS, new Census(scene).differences().stream()),
                        as(Promise.NO_HEALTHY_WORKLOAD_IS_RESTARTED, restarts()),
                        as(Promise.NO_NODE_IS_LOST_FOR_ANOTHERS_FAULT, unjustLosses()),
                        as(Promise.NOTHING_BREAKS, breakages(snapshots)))
                .flatMap(some -> some)
                .toList();
    }

    /** What the run amounted to, for people. */
    String summary() {
        Map<String, Long> ends = snapshots().values().stream()
                .map(Checker::last)
                .map(end -> (state(end) + " " + end.at("/error/code").asString("")).strip())
                .collect(Collectors.groupingBy(end -> end, TreeMap::new, Collectors.counting()));
        Map<FaultKind, Long> faults = history.faults().stream()
                .collect(Collectors.groupingBy(History.Fault::kind, TreeMap::new, Collectors.counting()));
        List<History.Reading> readings = history.readings();
        return """
            %d faults: %s
            %d deployments: %s
            %d readings, %d of them marked stale; %d processes started; a node was called lost %d times
            """.formatted(
                        history.faults().size(),
                        faults,
                        history.accepted().size(),
                        ends,
                        readings.size(),
                        readings.stream().filter(History.Reading::stale).count(),
                        scene.workloads().starts().size(),
                        losses().size());
    }

    private Map<String, List<JsonNode>> snapshots() {
        return topics.read(Topics.DEPLOYMENTS).stream()
                .collect(Collectors.groupingBy(
                        Topics.Entry::key, Collectors.mapping(Topics.Entry::value, Collectors.toList())));
    }

    /** One record with an end state, which is the last, and which is what every client was told. */
    private Stream<String> wrongEnds(
            Map<String, List<JsonNode>> snapshots, Map<String, List<History.Reading>> readings) {
        return history.accepted().stream().flatMap(id -> {
            List<String> states = snapshots.getOrDefault(id, List.of()).stream()
                    .map(Checker::state)
                    .toList();
            List<String> ends =
                    states.stream().dropWhile(state -> !Gateways.isEnd(state)).toList();
            List<String> told = readings.getOrDefault(id, List.of()).stream()
                    .map(History.Reading::state)
                    .filter(Gateways::isEnd)
                    .distinct()
                    .toList();
            return ends.size() == 1 && ends.equals(told)
                    ? Stream.empty()
                    : Stream.of("%s went through %s, and clients were told %s".formatted(id, states, told));
        });
    }

    private Stream<String> unaskedFor(Map<String, List<JsonNode>> snapshots) {
        Set<String> accepted = Set.copyOf(history.accepted());
        return snapshots.entrySet().stream()
                .filter(deployment -> !accepted.contains(deployment.getKey()))
                .map(deployment -> "no client was given the ID of " + last(deployment.getValue()));
    }

    private static Stream<String> stepsBackOnTopic(List<JsonNode> snapshots) {
        return IntStream.range(1, snapshots.size())
                .filter(at -> growth(snapshots, at, "revision") <= 0 || growth(snapshots, at, "percent") < 0)
                .mapToObj(at -> "on the topic, %s came after %s".formatted(snapshots.get(at), snapshots.get(at - 1)));
    }

    private static long growth(List<JsonNode> snapshots, int at, String field) {
        return snapshots.get(at).path(field).asLong()
                - snapshots.get(at - 1).path(field).asLong();
    }

    /** An answer that is marked stale is compared with its own gateway's alone. */
    private static Stream<String> stepsBackOverHttp(List<History.Reading> readings) {
        return readings.stream()
                .filter(later -> later.status() == 200)
                .flatMap(later -> readings.stream()
                        .filter(earlier -> earlier.answeredAt() - later.askedAt() < 0)
                        .filter(earlier -> !later.stale() || earlier.gateway() == later.gateway())
                        .filter(earlier -> earlier.revision() > later.revision() || earlier.percent() > later.percent())
                        .limit(1)
                        .map(earlier -> "%s came after %s".formatted(later, earlier)));
    }

    private Stream<String> notFound() {
        return history.readings().stream()
                .filter(reading -> reading.status() == 404)
                .map(String::valueOf);
    }

    /** No fault here touches a workload, so no generation starts twice, and no keeper gets a second one. */
    private Stream<String> restarts() {
        return scene.workloads().starts().stream()
                .collect(Collectors.groupingBy(
                        start -> start.workload().equals(Workloads.KEEPER) ? start.environment() : start.toString()))
                .values()
                .stream()
                .filter(starts -> starts.size() > 1)
                .map(starts -> "it started more than once: " + starts);
    }

    /**
     * A node may be called lost only for a gap in its heartbeats that is long enough, and of which its own faults
     * explain at least a third. The rest is the wait for the next heartbeat and for a new connection.
     */
    private Stream<String> unjustLosses() {
        Map<String, List<Instant>> beats = topics.read(Topics.HEARTBEATS).stream()
                .collect(Collectors.groupingBy(
                        Topics.Entry::key, Collectors.mapping(Topics.Entry::time, Collectors.toList())));
        Set<Instant> gapsUsed = new HashSet<>();
        return losses().stream()
                .filter(loss -> {
                    List<Instant> times = beats.get(loss.node());
                    for (int at = times.size() - 1; at > 0; at--) {
                        Instant from = times.get(at - 1);
                        Instant to = times.get(at);
                        if (from.plus(Rig.LOST_AFTER).isBefore(loss.began())
                                && from.plus(Rig.LOST_AFTER).isBefore(to)) {
                            return loss.began().isAfter(to.plus(Rig.LOST_AFTER.multipliedBy(2)))
                                    || !gapsUsed.add(from)
                                    || ownOutage(loss.node(), from, to).compareTo(Rig.LOST_AFTER.dividedBy(3)) < 0;
                        }
                    }
                    return true;
                })
                .map(loss -> "%s was called lost at %s".formatted(loss.node(), loss.began()));
    }

    private Duration ownOutage(String node, Instant from, Instant to) {
        return history.faults().stream()
                .filter(fault -> fault.kind().silencesNode() && fault.victim().equals(node))
                .map(fault -> Duration.between(
                        Collections.max(List.of(from, fault.began())), Collections.min(List.of(to, fault.ended()))))
                .filter(overlap -> !overlap.isNegative())
                .reduce(Duration.ZERO, Duration::plus);
    }

    private List<Loss> losses() {
        Map<String, Instant> lostSince = new HashMap<>();
        List<Loss> losses = new ArrayList<>();
        for (Topics.Entry entry : topics.read(Topics.NODES)) {
            if (state(entry.value()).equals("LOST")) {
                lostSince.putIfAbsent(entry.key(), entry.time());
            } else if (lostSince.containsKey(entry.key())) {
                losses.add(new Loss(entry.key(), lostSince.remove(entry.key()), entry.time()));
            }
        }
        lostSince.forEach((node, began) -> losses.add(new Loss(node, began, Instant.now())));
        return losses;
    }

    /** Processes that ended by themselves, real records among the dead letters, and failures without a cause. */
    private Stream<String> breakages(Map<String, List<JsonNode>> snapshots) {
        Set<String> garbage = topics.garbageIn(ORCHESTRATOR_INPUTS);
        List<Loss> losses = losses();
        return Stream.of(
                        scene.rig().members().stream().flatMap(member -> member.crashes().stream()),
                        topics.read(Topics.DEAD_LETTERS).stream()
                                .map(Topics.Entry::value)
                                .filter(letter -> !garbage.contains("%s-%s@%s"
                                        .formatted(
                                                letter.path("topic").asString(),
                                                letter.path("partition"),
                                                letter.path("offset"))))
                                .map(letter -> "a dead letter: " + letter),
                        snapshots.values().stream()
                                .filter(course -> !isExplained(course, losses))
                                .map(course -> "no fault explains " + last(course)))
                .flatMap(some -> some);
    }

    /** No error, a job or a canary that was meant to fail, a disk that was filled, or a loss, which is judged by itself. */
    private boolean isExplained(List<JsonNode> course, List<Loss> losses) {
        JsonNode end = last(course);
        JsonNode error = end.path("error");
        String node = error.path("node").asString("");
        return switch (error.path("code").asString("")) {
            case "" -> true;
            case "EXITED" -> error.path("workload").asString("").equals(Workloads.DOOMED);
            case "CANARY_FAILED" -> end.path("message").asString("").equals(Releaser.FLAWED);
            case "NO_SPACE" ->
                history.faults().stream()
                        .filter(fault ->
                                fault.kind().fillsDisk() && fault.victim().equals(node))
                        .anyMatch(fault -> ranBetween(end, fault.began(), fault.ended()));
            // Word of a node's return reaches each environment through another topic.
            case "NODE_LOST" ->
                losses.stream()
                        .filter(loss -> loss.node().equals(node))
                        .anyMatch(loss ->
                                ranBetween(end, loss.began(), loss.ended().plus(Rig.LOST_AFTER))
                                        || wasTakenUpDuring(loss, course));
            default -> false;
        };
    }

    /** Records are read in order, so a request that is not queued meets the fleet as it was then, however late that is. */
    private static boolean wasTakenUpDuring(Loss loss, List<JsonNode> course) {
        return !state(course.get(0)).equals("QUEUED")
                && loss.began().isBefore(time(last(course), "finishedAt"))
                && loss.ended().isAfter(time(last(course), "createdAt"));
    }

    private static boolean ranBetween(JsonNode end, Instant from, Instant to) {
        return from.isBefore(time(end, "finishedAt")) && to.isAfter(time(end, "startedAt"));
    }

    private static Instant time(JsonNode snapshot, String field) {
        return Instant.ofEpochMilli(snapshot.path(field).longValue());
    }

    private static Stream<Violation> as(Promise broken, Stream<String> details) {
        return details.map(detail -> new Violation(broken, detail));
    }

    private static JsonNode last(List<JsonNode> snapshots) {
        return snapshots.get(snapshots.size() - 1);
    }

    private static String state(JsonNode snapshot) {
        return snapshot.path("state").asString();
    }
}
