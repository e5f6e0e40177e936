package dev.slipway.system;

import static dev.slipway.system.harness.Builds.KIB;
import static dev.slipway.system.harness.Builds.MIB;
import static dev.slipway.system.harness.Patience.await;
import static dev.slipway.system.harness.Workload.crashing;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Builds;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Environment.Outcome;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.HubFile;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Workload;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A deployment's end is the truth: it names the cause, and nothing goes on behind it. */
@SystemTest
class EndingIT {

    @Test
    void aHubThatSendsNothingIsAStall(Environment shop, Hub hub) {
        HubFile file = hub.serve(Builds.zip("1", 0)).silent();

        shop.submit(shop.app("web", file).with("stallTimeout", "2s")).failsWith("STALLED");

        assertThat(shop.outcome()).isEqualTo(new Outcome("DEPLOY_FAILURE", 0));
    }

    @Test
    void aMissingArtifactFailsWithoutWaitingForTheStallTimeout(Environment shop, Hub hub) {
        Workload web = shop.app("web")
                .with("artifact", Map.of("url", hub.url("/gone.zip?signature=hush")))
                .with("stallTimeout", "1h");

        assertThat(shop.submit(web).failsWith("ARTIFACT_NOT_FOUND"))
                .contains("gone.zip")
                .doesNotContain("hush");
    }

    @Test
    void aWrongDigestFailsWithBothDigests(Environment shop, Hub hub) {
        HubFile file = hub.serve(Builds.zip("1", 0));
        String expected = "5e".repeat(32);
        Workload web = shop.app("web", file).withArtifact("sha256", expected).with("stallTimeout", "1h");

        assertThat(shop.submit(web).failsWith("CHECKSUM_MISMATCH")).contains(expected, file.sha256());
    }

    @Test
    void aCrashIsExplainedAndTheNextSuccessClearsIt(Environment shop) {
        assertThat(shop.submit(crashing("web")).failsWith("EXITED")).contains("17", "out of luck");
        assertThat(shop.outcome()).isEqualTo(new Outcome("DEPLOY_FAILURE", 0));

        shop.deploy(shop.app("web"));

        assertThat(shop.outcome()).isEqualTo(new Outcome("DEPLOYED", 1));
    }

    @Test
    void aCancelHangsUpOnTheHubAndLetsTheNextDeploymentRun(Environment shop, Hub hub) {
        HubFile file = hub.serve(Builds.zip("endless", 16 * MIB)).throttledTo(8 * KIB);
        Deployment endless = shop.submit(shop.app("web", file));
        file.awaitServed(1);
        Deployment next = shop.submit(shop.app("web", "next"));
        assertThat(next.state()).isEqualTo("QUEUED");

        endless.cancel().expect(202);

        endless.endsAs("CANCELLED");
        await("the hub sees the node leave").until(() -> file.connections() == 0);
        long served = file.served();
        next.succeeds();
        assertThat(shop.ask("web").release()).isEqualTo("next");
        assertThat(file.served()).isEqualTo(served);
        endless.cancel().expect(409);
    }

    @Test
    void nothingRunsOnceADeletionHasSucceededAndTheNameCanBeUsedAgain(Environment shop) {
        Workload web = shop.app("web");
        shop.deploy(web);
        assertThat(shop.processes()).isNotEmpty();

        shop.accepted(shop.api().delete(shop.path())).succeeds();

        assertThat(shop.processes()).isEmpty();
        assertThat(shop.outcome().status()).isEqualTo("DELETED");
        shop.deploy(web);
        assertThat(shop.health()).isEqualTo("HEALTHY");
    }
}
