package dev.slipway.system;

import static dev.slipway.system.harness.Workload.plan;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.Builds;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.HubFile;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Reply;
import dev.slipway.system.harness.SystemTest;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** What the gateway answers before any work begins. */
@SystemTest
class AcceptingIT {

    @Test
    void aPlanWithSeveralFaultsIsRefusedWithAllOfThemAndLeavesNoTrace(Environment shop) {
        Reply refusal = shop.api().post(shop.path() + "/deployments", """
                workloads:
                  web:
                    comand: [sleep, 60]
                    stallTimeout: soon
                """).expect(422);

        assertThat(refusal.header("Content-Type")).startsWith("application/problem+json");
        assertThat(refusal.json().path("errors"))
                .anySatisfy(fault -> assertFault(fault, 3, "command"))
                .anySatisfy(fault -> assertFault(fault, 4, "soon"));
        shop.api().get(shop.path()).expect(404);
    }

    @Test
    void textThatIsNotYamlIsUnreadable(Environment shop) {
        assertThat(shop.api()
                        .post(shop.path() + "/deployments", "workloads: {web: ")
                        .status())
                .isEqualTo(400);
    }

    @Test
    void aNodeThatHasNeverRegisteredIsNamedAtOnce(Environment shop) {
        Reply refusal = shop.api()
                .post(shop.path() + "/deployments", plan(shop.app("web").with("node", "atlantis")));

        assertThat(refusal.expect(422).text()).contains("atlantis");
    }

    @Test
    void onlyReadinessCanBeReadWithoutAToken(Platform platform) {
        var stranger = new Api(platform.api().url());

        assertThat(stranger.get("/v1/environments").status()).isEqualTo(401);
        assertThat(stranger.withToken("guess").get("/v1/environments").status()).isEqualTo(401);
        assertThat(stranger.get("/actuator/health/readiness").status()).isEqualTo(200);
    }

    @Test
    void theAnswerComesBeforeTheWorkAndSaysWhereToLook(Environment shop, Hub hub) {
        HubFile file = hub.serve(Builds.zip("1", 0)).silent();

        Reply accepted = shop.api().post(shop.path() + "/deployments", plan(shop.app("web", file)));

        Deployment deployment = shop.accepted(accepted);
        assertThat(accepted.header("Location")).endsWith(deployment.path());
        assertThat(deployment.state()).isIn("QUEUED", "RUNNING");
        file.resume();
        deployment.succeeds();
    }

    @Test
    void oneIdempotencyKeyIsOneDeploymentBeforeAndAfterItEnds(Environment shop) {
        Api retrying = shop.api().withHeader("Idempotency-Key", "build-of-" + shop.name());
        String route = shop.path() + "/deployments";
        Map<String, Object> plan = plan(shop.app("web"));

        Deployment first = shop.accepted(retrying.post(route, plan));
        assertThat(shop.accepted(retrying.post(route, plan))).isEqualTo(first);
        first.succeeds();
        assertThat(shop.accepted(retrying.post(route, plan))).isEqualTo(first);

        retrying.post(route, plan(shop.app("other"))).expect(422);
        assertThat(shop.api().read("/v1/deployments?environment=" + shop.name()).path("items"))
                .hasSize(1);
    }

    private static void assertFault(JsonNode fault, int line, String word) {
        assertThat(fault.path("line").asInt(0)).isEqualTo(line);
        assertThat(fault.path("message").asString()).contains(word);
    }
}
