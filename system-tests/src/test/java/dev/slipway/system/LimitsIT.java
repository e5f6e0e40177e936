package dev.slipway.system;

import static dev.slipway.system.harness.Builds.MIB;
import static dev.slipway.system.harness.Patience.await;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Reply;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Workload;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** A {@code slipway up} with a small heap. Its JVM exits at the first {@link OutOfMemoryError}, so none goes unseen. */
@SystemTest
@Order(2)
class LimitsIT {

    private static final String DEPLOY = "/v1/environments/flooded/deployments";
    private static final String CHUNKED = "Transfer-Encoding: chunked";
    private static final Workload IDLE =
            Workload.script("idle", "exec sleep 600").with("health", Map.of("minUptime", "0s"));

    @AutoClose
    private static Platform platform;

    /** A kind of request that must be refused with this status, and how many of them are sent at once. */
    private record Flood(String name, int count, int status, Callable<Integer> send) {}

    @BeforeAll
    static void start() {
        platform = Platform.startWith(
                Map.of("SLIPWAY_JAVA_OPTS", "-Xmx256m", "SLIPWAY_CACHE", ""),
                "small-heap",
                "--slipway.node.allow-containers=false",
                "--slipway.gateway.waits.kafka=30s",
                "--slipway.gateway.limits.blob-size=2MB",
                "--slipway.gateway.limits.workloads=201",
                "--slipway.gateway.limits.requests-per-second=5",
                "--slipway.gateway.limits.request-burst=300");
    }

    @Test
    void aFloodOfBodiesOverEachLimitIsRefusedAndDeploymentsGoOn(Hub hub) throws Exception {
        String token = newToken();
        String aliases = "x-0: &a0 [lol]\n"
                + repeated(1, 20, n -> "x-%d: &a%d [%s]\n".formatted(n, n, ("*a" + (n - 1) + ",").repeat(9)));
        String manyValues = "workloads: {web: {replicas: 0, command: [" + "a,".repeat(500_000) + "a]}}";
        String manyMappings = "x-a: [" + "a: b,".repeat(200_000) + "]";
        String manyPaths = "x-a: &a {" + repeated(0, 800, n -> "V%x: a,".formatted(n)) + "}\nworkloads:\n"
                + repeated(0, 170, n -> "  %s-%d: {env: *a}\n".formatted("w".repeat(58), n));
        List<Flood> floods = List.of(
                new Flood("announced too large", 10, 413, () -> announce(token, "POST " + DEPLOY, 1L << 40)),
                new Flood("too large", 10, 413, () -> post(token, "#".repeat(MIB + 1))),
                new Flood("endless", 30, 413, () -> endless(token, "POST " + DEPLOY)),
                new Flood("an endless blob", 4, 413, () -> endless(token, "PUT /v1/blobs/sha256:" + "0".repeat(64))),
                new Flood("an alias bomb", 10, 413, () -> post(token, aliases)),
                new Flood("deep YAML", 4, 413, () -> post(token, "[".repeat(MIB))),
                new Flood("deep JSON", 4, 413, () -> post(token, "{\"a\":".repeat(MIB / 5))),
                new Flood("many values", 1, 422, () -> post(token, manyValues)),
                new Flood("many mappings", 1, 422, () -> post(token, manyMappings)),
                new Flood("many paths", 2, 422, () -> post(token, manyPaths)));
        Environment shop = platform.newEnvironment(hub);
        ExecutorService senders = Executors.newCachedThreadPool();
        try {
            List<Future<?>> sent = new ArrayList<>();
            for (Flood flood : floods) {
                IntStream.range(0, flood.count()).forEach(n -> sent.add(senders.submit(() -> expectRefusal(flood))));
            }
            deploy(shop, IDLE);
            for (Future<?> each : sent) {
                each.get();
            }
        } finally {
            senders.shutdownNow();
        }

        deploy(shop, IDLE.with("args", List.of("afterwards")));
        assertThat(shop.outcome()).isEqualTo(new Environment.Outcome("DEPLOYED", 2));
    }

    @Test
    void streamsAreRefusedBeforeTheyFillTheHeapAndOneTokenCannotTakeThemAll(Hub hub) throws IOException {
        Environment shop = platform.newEnvironment(hub);
        Deployment unending = shop.submit(IDLE.with("health", Map.of("minUptime", "1h")));
        String events = "GET " + unending.path() + "/events";
        List<RawRequest> open = new ArrayList<>();
        try {
            int first = openUntilRefused(events, open);
            int second = openUntilRefused(events, open);

            assertThat(first).isBetween(200, 256).isEqualTo(second);
            assertThat(openUntilRefused(events, open)).isLessThan(2);
            assertThat(platform.api().get("/actuator/prometheus").text())
                    .contains("slipway_limited_requests_total{limit=\"open-streams-per-token\"} 2.0")
                    .contains("slipway_limited_requests_total{limit=\"open-streams\"} 1.0");
            unending.cancel().expect(202);
            await("it is cancelled").until(() -> unending.state().equals("CANCELLED"));
        } finally {
            for (RawRequest stream : open) {
                stream.close();
            }
        }
        await("the places are free")
                .until(() -> platform.api().get("/actuator/prometheus").text().contains("slipway_open_streams 0.0"));
    }

    @Test
    void slowLargePlansTakeNeitherTheHeapNorTheTurnOfOthers() throws IOException {
        String token = newToken();
        String comment = "#".repeat(MIB - 1000);
        String plan = comment + "\nworkloads: {web: {command: [app]}}";
        List<RawRequest> slow = new ArrayList<>();
        try {
            // The limit for one token is about 120, and as many again are refused and discarded.
            while (slow.size() < 240) {
                slow.add(new RawRequest(platform.api().url(), token, "POST " + DEPLOY, "Content-Length: " + MIB));
                slow.get(slow.size() - 1).send(comment);
            }

            assertThat(slow.get(slow.size() - 1).status()).isEqualTo(429);
            platform.api().post(DEPLOY + "?dryRun=true", plan).expect(200);
        } finally {
            for (RawRequest request : slow) {
                request.close();
            }
        }
    }

    @Test
    void aTokenThatAsksTooOftenIsToldToWaitAndOthersAreNot() {
        Api hasty = platform.api().withToken(newToken());

        Reply refused = await("it is refused")
                .pollInterval(Duration.ofNanos(1))
                .until(() -> hasty.get("/v1/whoami"), reply -> reply.status() != 200);

        assertThat(refused.expect(429).json().path("limit").asString()).isEqualTo("requests-per-second");
        assertThat(refused.header("Retry-After")).isEqualTo("1");
        platform.api().get("/v1/whoami").expect(200);
        await("it may ask again").until(() -> hasty.get("/v1/whoami").status() == 200);
    }

    @Test
    void aLimitThatIsRaisedForTheGatewayIsRaisedForTheOrchestratorToo() {
        IntFunction<String> plan = size -> "workloads:\n" + repeated(0, size, "  w%d: {command: [app]}\n"::formatted);

        Reply preview = platform.api().post(DEPLOY + "?dryRun=true", plan.apply(201));

        assertThat(preview.expect(200).json().path("added")).hasSize(201);
        platform.api().post(DEPLOY + "?dryRun=true", plan.apply(202)).expect(413);
    }

    /** On a slow machine a request may wait too long for its turn, and is then asked to come again. */
    private static void expectRefusal(Flood flood) {
        int status = await(flood.name() + " has its turn").until(flood.send(), answer -> answer != 503);
        assertThat(status).as(flood.name()).isEqualTo(flood.status());
    }

    private static void deploy(Environment shop, Workload workload) {
        Api api = shop.api().withHeader("Idempotency-Key", UUID.randomUUID().toString());
        Reply reply = await("the plan is taken")
                .until(
                        () -> api.post(shop.path() + "/deployments", Workload.plan(workload)),
                        any -> any.status() != 503);
        shop.accepted(reply).succeeds();
    }

    private static int openUntilRefused(String line, List<RawRequest> open) throws IOException {
        String token = newToken();
        for (int count = 0; ; count++) {
            var stream = new RawRequest(platform.api().url(), token, line, "Accept: text/event-stream");
            open.add(stream);
            int status = stream.status();
            if (status != 200) {
                assertThat(status).isEqualTo(429);
                return count;
            }
        }
    }

    private static int post(String token, String plan) {
        return platform.api().withToken(token).post(DEPLOY, plan).status();
    }

    private static int announce(String token, String line, long bytes) throws IOException {
        try (var request = new RawRequest(platform.api().url(), token, line, "Content-Length: " + bytes)) {
            return request.status();
        }
    }

    private static int endless(String token, String line) throws IOException {
        try (var request = new RawRequest(platform.api().url(), token, line, CHUNKED)) {
            return request.sendUntilAnswered();
        }
    }

    private static String newToken() {
        Map<String, Object> grant = Map.of("subject", "ci", "role", "deploy", "environments", List.of("*"));
        return platform.api()
                .post("/v1/tokens", grant)
                .expect(201)
                .json()
                .path("token")
                .asString();
    }

    private static String repeated(int from, int to, IntFunction<String> part) {
        return IntStream.range(from, to).mapToObj(part).collect(joining());
    }
}
