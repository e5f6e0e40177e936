package dev.slipway.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.ExitReason;
import dev.slipway.schemas.status.Failure;
import dev.slipway.schemas.status.Hold;
import dev.slipway.schemas.status.InstanceStatus;
import dev.slipway.schemas.status.LastExit;
import dev.slipway.schemas.status.NodeBehind;
import dev.slipway.schemas.view.Preview;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the API tells of exits, of nodes that are behind, and of a rollback's jobs and holds. */
class RolloutStatusTest extends GatewayCase {

    private static final Instant NOON = Instant.parse("2026-03-02T12:00:00Z");

    @Test
    void anEnvironmentShowsExitsNodesThatAreBehindAndHolds() {
        InstanceStatus looping = Views.instance("web", 0)
                .setLastExit(new LastExit(null, "SIGKILL", ExitReason.OUT_OF_MEMORY, NOON))
                .setCrashLooping(true)
                .setVersion(11L)
                .build();
        Failure failure = Failure.newBuilder()
                .setCode(ErrorCode.EXITED)
                .setMessage("exited with 1")
                .build();
        cluster.write(views.environment(view -> {
            view.getStatus().setInstances(List.of(looping));
            view.getStatus().setBehind(List.of(new NodeBehind("edge-1", failure), new NodeBehind("edge-2", null)));
            view.getStatus().setHolds(List.of(new Hold("shop-web", NOON, "back", "held")));
        }));

        var shown = as("read").get(path).expect(200);

        assertThat(shown.at("/instances/0/lastExit")).isEqualTo("""
                {"code":null,"signal":"SIGKILL","reason":"OUT_OF_MEMORY","at":"2026-03-02T12:00:00Z"}""");
        assertThat(shown.at("/instances/0/crashLooping")).isEqualTo("true");
        assertThat(shown.at("/instances/0/version")).isEqualTo("11");
        assertThat(shown.each("behind", "node")).containsExactly("edge-1", "edge-2");
        assertThat(shown.at("/behind/0/error/code")).isEqualTo("EXITED");
        assertThat(shown.json().at("/behind/1/error").isNull()).isTrue();
        assertThat(shown.at("/holds/0")).isEqualTo("""
                {"artifact":"shop-web","since":"2026-03-02T12:00:00Z","rollbackId":"back","heldId":"held"}""");
    }

    @Test
    void aDeploymentNamesTheNodesAndTheJobsThatItLeftOut() {
        cluster.write(views.deployed(), views.deployment(id, DeploymentState.SUCCEEDED, 4, view -> {
            view.getStatus().setPendingNodes(List.of("edge-2"));
            view.getStatus().setSkippedJobs(List.of("seed"));
            view.getStatus().setJobsNotUndone(List.of("migrate"));
        }));

        var shown = first.get("/v1/deployments/" + id).expect(200);

        assertThat(List.of(shown.at("/pendingNodes/0"), shown.at("/skippedJobs/0"), shown.at("/jobsNotUndone/0")))
                .containsExactly("edge-2", "seed", "migrate");
    }

    @Test
    void aRollbackRunsJobsOnlyIfItIsAskedTo() {
        cluster.write(views.deployed(), views.version(1, Views.web()));

        first.post(path + "/rollback", "{\"version\": 1, \"runJobs\": \"yes\"}").expect(422);
        first.post(path + "/rollback", "{\"version\": 1}").expect(202);
        first.post(path + "/rollback", "{\"version\": 1, \"runJobs\": true}").expect(202);

        assertThat(cluster.requests(name)).extracting(Request::getRunJobs).containsExactly(false, true);
    }

    @Test
    void theDryRunOfARollbackHasItsWarningsAndItsJobs() {
        cluster.write(views.deployed(), views.version(1, Views.web()));
        Preview preview = Preview.newBuilder()
                .setWarnings(List.of("edge-2 is lost"))
                .setSkippedJobs(List.of("seed"))
                .setJobsNotUndone(List.of("migrate"))
                .build();

        var trial = first.begin("POST", path + "/rollback?dryRun=true", "{\"version\": 1, \"runJobs\": true}");
        Request request = awaitRequest(1);
        cluster.write(views.verdict(request, verdict -> verdict.setPreview(preview)));

        var shown = trial.join().expect(200);
        assertThat(request.getRunJobs()).isTrue();
        assertThat(List.of(shown.at("/warnings/0"), shown.at("/skippedJobs/0"), shown.at("/jobsNotUndone/0")))
                .containsExactly("edge-2 is lost", "seed", "migrate");
    }
}
