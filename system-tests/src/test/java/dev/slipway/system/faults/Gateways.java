package dev.slipway.system.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.faults.rig.ControlPlane;
import dev.slipway.system.faults.rig.Rig;
import dev.slipway.system.harness.Reply;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A client as the contract asks for one: it takes any gateway, and repeats a request with its key until it is sure. */
final class Gateways {

    private static final Set<String> END_STATES = Set.of("SUCCEEDED", "FAILED", "CANCELLED", "SUPERSEDED", "REJECTED");
    private static final Duration ONE_TRY = Duration.ofSeconds(10);
    private static final Duration PAUSE = Duration.ofMillis(300);

    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    private final List<String> urls;
    private final ControlPlane plane;
    private final History history;
    private final boolean disksFill;
    private final boolean aroundUp;
    private volatile UnaryOperator<String> wording = UnaryOperator.identity();

    Gateways(Rig rig, History history) {
        this.urls = rig.gatewayUrls();
        this.plane = rig.plane();
        this.history = history;
        disksFill = rig.hasSmallDisks();
        aroundUp = !rig.hasSeparateServices();
    }

    static boolean isEnd(String state) {
        return END_STATES.contains(state);
    }

    int count() {
        return urls.size();
    }

    /** For gateways of an earlier release, which refuse the keys that they do not know. */
    void rewordBodies(UnaryOperator<String> change) {
        wording = change;
    }

    /** The first answer that is not "try again". */
    Reply send(String method, String path, Object body) {
        return sendAs(admin(), method, path, body);
    }

    Reply sendAs(String authorization, String method, String path, Object body) {
        String key = UUID.randomUUID().toString();
        return persist(
                method + " " + path,
                gateway -> attempt(gateway, authorization, method, path, body, key)
                        .filter(reply -> !isStale(reply) && reply.status() != 429 && reply.status() < 500));
    }

    Reply get(String path) {
        return send("GET", path, "");
    }

    /** For a request that makes a deployment. Empty if it was refused, which only a gone target may excuse. */
    Optional<String> submit(String method, String path, Object body, boolean targetMayBeGone) {
        Reply reply = send(method, path, body);
        if (reply.status() != 202) {
            if (!targetMayBeGone || (reply.status() != 404 && reply.status() != 409 && reply.status() != 422)) {
                history.complain(Promise.NOTHING_BREAKS, "%s %s gave %s".formatted(method, path, reply.text()));
            }
            return Optional.empty();
        }
        String id = reply.json().path("id").asString();
        history.noteAccepted(id);
        return Optional.of(id);
    }

    /** Long polls until the deployment is as wanted or has ended. */
    JsonNode follow(String id, Predicate<JsonNode> wanted) {
        var revision = new AtomicLong(-1);
        return persist(
                "the end of deployment " + id,
                gateway -> look(gateway, id, revision.get() < 0 ? "" : "?wait=3s&after=" + revision)
                        .filter(seen -> {
                            revision.set(seen.path("revision").asLong());
                            return isEnd(seen.path("state").asString()) || wanted.test(seen);
                        }));
    }

    JsonNode awaitEnd(String id) {
        return follow(id, seen -> false);
    }

    /** For a cluster that is whole. */
    void expectSuccess(Optional<String> id) {
        JsonNode end = awaitEnd(id.orElseThrow());
        assertThat(end.path("state").asString()).as("%s", end).isEqualTo("SUCCEEDED");
    }

    /** Asks one gateway once, and notes its answer. */
    Optional<JsonNode> look(int gateway, String id, String query) {
        long askedAt = System.nanoTime();
        Optional<Reply> answer = attempt(gateway, "GET", "/v1/deployments/" + id + query, "", "")
                .filter(reply -> reply.status() == 200 || reply.status() == 404);
        answer.ifPresent(reply -> history.note(new History.Reading(
                id,
                gateway,
                askedAt,
                System.nanoTime(),
                reply.status(),
                isStale(reply),
                reply.json().path("revision").asLong(0),
                reply.json().path("percent").asInt(0),
                reply.json().path("state").asString(""))));
        return answer.filter(reply -> reply.status() == 200).map(Reply::json);
    }

    /** Empty if the gateway does not answer. */
    Optional<Reply> attempt(int gateway, String method, String path, Object body, String key) {
        return attempt(gateway, admin(), method, path, body, key);
    }

    private Optional<Reply> attempt(
            int gateway, String authorization, String method, String path, Object body, String key) {
        HttpRequest.Builder request =
                HttpRequest.newBuilder(URI.create(urls.get(gateway) + path)).header("Authorization", authorization);
        if (body instanceof byte[] bytes) {
            request.method(method, HttpRequest.BodyPublishers.ofByteArray(bytes));
        } else {
            String text =
                    body instanceof String given ? given : JsonMapper.shared().writeValueAsString(body);
            request.header("Content-Type", "application/json")
                    .method(method, HttpRequest.BodyPublishers.ofString(wording.apply(text)));
        }
        if (!method.equals("GET")) {
            request.header("Idempotency-Key", key);
        }
        Optional<Reply> answer = http.sendAsync(request.timeout(ONE_TRY).build(), HttpResponse.BodyHandlers.ofString())
                .handle((response, failure) -> Optional.ofNullable(response).map(Reply::new))
                .join();
        answer.filter(reply -> reply.status() >= 500 && reply.status() != 503 && !(disksFill && reply.status() == 507))
                .ifPresent(reply -> history.complain(
                        Promise.NOTHING_BREAKS,
                        "%s %s on gateway-%d gave %s".formatted(method, path, gateway, reply.text())));
        return answer;
    }

    /** Tries with any gateway, until there is a result. */
    <T> T persist(String what, IntFunction<Optional<T>> attempt) {
        Duration deadline = workingTime().plus(Rig.PATIENCE);
        while (workingTime().compareTo(deadline) < 0) {
            Optional<T> result = attempt.apply(ThreadLocalRandom.current().nextInt(urls.size()));
            if (result.isPresent()) {
                return result.get();
            }
            Naps.take(PAUSE);
        }
        throw new AssertionError("Gave up on " + what + " after " + Rig.PATIENCE);
    }

    /** A clock that leaves out the faults of {@code up}. Nothing can end during one, and they may follow each other for minutes. */
    private Duration workingTime() {
        Duration now = Duration.ofNanos(System.nanoTime());
        return aroundUp ? now.minus(history.sufferingOf(FaultKind.Part.GATEWAYS)) : now;
    }

    private String admin() {
        return "Bearer " + plane.token();
    }

    private static boolean isStale(Reply reply) {
        return !reply.header("Slipway-Stale").isEmpty();
    }
}
