package dev.slipway.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.request.DeadLetter;
import dev.slipway.schemas.topic.Topics;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Metrics and dead letters, with no orchestrator anywhere. */
class OperatingTest extends GatewayCase {

    private static final String METRICS = "/actuator/prometheus";

    @Test
    void theMetricsNeedATokenThatReadsAllEnvironments() {
        shared.first.anonymous().get(METRICS).expect(401);
        as("admin").get(METRICS).expect(403);

        assertThat(first.as(createToken("read", "*").at("/token"))
                        .get(METRICS)
                        .expect(200)
                        .header("Content-Type"))
                .startsWith("text/plain");
    }

    @Test
    void aRequestThatNoOrchestratorReadsShowsAsQueueDepthAndAsLag() {
        String queued = "slipway_deployments{state=\"QUEUED\"}";
        String lag = "slipway_consumer_lag_records{consumer=\"orchestrator\",topic=\"slipway.requests\"}";
        double queuedBefore = metric(queued);
        double lagBefore = metric(lag);

        deploy();

        assertThat(metric(queued)).isEqualTo(queuedBefore + 1);
        assertThat(metric(lag)).isEqualTo(lagBefore + 1);
        assertThat(metric("slipway_unreached_request_age_seconds")).isPositive();
    }

    @Test
    void deadLettersComeNewestFirstInPagesAndWithoutTheirValues() {
        List<String> keys = List.of("a", "b", "c", "d", "e");
        keys.forEach(this::bury);

        List<String> listed = new ArrayList<>();
        for (String query = "?limit=2"; query != null; ) {
            var page = second.get("/v1/dead-letters" + query).expect(200);
            assertThat(page.json().findValues("value")).isEmpty();
            listed.addAll(page.each("items", "key"));
            query = page.json().required("next").isNull() ? null : "?limit=2&cursor=" + page.at("/next");
        }

        assertThat(listed).filteredOn(keys::contains).containsExactly("e", "d", "c", "b", "a");
    }

    @Test
    void onlyAnAdminOfEverythingSeesADeadLetter() {
        bury(name);
        String letter = "/v1/dead-letters/" + first.get("/v1/dead-letters").at("/items/0/id");

        assertThat(Base64.getDecoder().decode(first.get(letter).expect(200).at("/value")))
                .asString(UTF_8)
                .isEqualTo(PLAN);
        for (Api other :
                List.of(as("admin"), first.as(createToken("deploy", "*").at("/token")))) {
            other.get("/v1/dead-letters").expect(403);
            other.get(letter).expect(403);
        }
        for (String id : List.of("999999", "-1", "x", "9".repeat(30))) {
            first.get("/v1/dead-letters/" + id).expect(404);
        }
    }

    private void bury(String key) {
        cluster.write(
                Topics.DEAD_LETTERS,
                Topics.REQUESTS.name(),
                DeadLetter.newBuilder().setKey(key).setValue(UTF_8.encode(PLAN)).build());
    }

    /** A scrape counts the copy as it is, and a 202 does not wait for the copy. Any other read catches it up. */
    private double metric(String series) {
        first.get("/v1/nodes").expect(200);
        return first.get(METRICS)
                .expect(200)
                .text()
                .lines()
                .filter(line -> line.startsWith(series + " "))
                .mapToDouble(line -> Double.parseDouble(line.substring(series.length())))
                .findFirst()
                .orElseThrow();
    }
}
