package dev.slipway.system;

import static dev.slipway.system.harness.Builds.KIB;
import static dev.slipway.system.harness.Builds.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Builds;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.HubFile;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Workload;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** One node and a far hub. */
@SystemTest
class DownloadsIT {

    @Test
    void aLargeFileComesOverSeveralConnectionsAndOnlyOnce(Environment shop, Hub hub) {
        HubFile file = hub.serve(Builds.zip("1", 32 * MIB)).throttledTo(MIB);

        shop.deploy(shop.app("web", file));

        assertThat(file.mostConnections()).isGreaterThanOrEqualTo(8);
        assertThat(file.timesServed()).isLessThan(1.1);
    }

    @Test
    void aCutCostsLessThanATenthInRepeatedBytes(Environment shop, Hub hub) {
        HubFile file = hub.serve(Builds.zip("1", 24 * MIB)).throttledTo(2 * MIB).cutAfter(15 * MIB);

        shop.deploy(shop.app("web", file));

        assertThat(file.cuts()).isEqualTo(1);
        assertThat(file.timesServed()).isLessThan(1.1);
    }

    @Test
    void replicasARedeployAndARollbackShareOneDownload(Environment shop, Hub hub) {
        HubFile file = hub.serve(Builds.zip("1", 4 * MIB)).throttledTo(MIB);
        Workload web = shop.app("web", file);

        shop.deploy(web.with("replicas", 3));
        shop.deploy(web.with("env", Map.of("MODE", "other")));
        shop.accepted(shop.api().post(shop.path() + "/rollback", Map.of("version", 1)))
                .succeeds();

        assertThat(shop.addresses("web")).hasSize(3);
        assertThat(file.timesServed()).isLessThan(1.1);
    }

    @Test
    void aNewUrlIsHeldToTheOldDigestAndARollbackNeedsNeitherUrl(Environment shop, Hub hub) {
        byte[] build = Builds.zip("1", KIB);
        Workload web = shop.app("web", hub.serve(build));
        HubFile copy = hub.serve(build);
        shop.deploy(web);
        List<ProcessHandle> running = shop.processes();

        shop.submit(web.withArtifact("url", hub.serve(Builds.zip("2", KIB)).url()))
                .failsWith("CHECKSUM_MISMATCH");
        shop.deploy(web.withArtifact("url", copy.url()));
        assertThat(copy.served()).isPositive();
        assertThat(shop.processes()).containsExactlyInAnyOrderElementsOf(running);

        shop.deploy(shop.app("web", "3"));
        hub.close();
        shop.accepted(shop.api().post(shop.path() + "/rollback", Map.of("version", 1)))
                .succeeds();
        assertThat(shop.ask("web").release()).isEqualTo("1");
    }

    @Test
    void aMirrorTakesOverFromASilentHubLongBeforeTheStallTimeout(Environment shop, Hub hub) {
        byte[] build = Builds.zip("mirrored", MIB);
        Workload web = shop.app("web", hub.serve(build).silent())
                .withArtifact("mirrors", List.of(hub.serve(build).url()));

        shop.deploy(web.with("stallTimeout", "1h"));

        assertThat(shop.ask("web").release()).isEqualTo("mirrored");
    }

    @Test
    void anEndlessDownloadHoldsUpNoOtherEnvironment(Environment far, Environment near, Hub hub) {
        HubFile file = hub.serve(Builds.zip("1", 16 * MIB)).throttledTo(4 * KIB);
        Deployment endless = far.submit(far.app("web", file));
        file.awaitServed(1);

        near.deploy(near.app("web"));

        assertThat(endless.state()).isEqualTo("RUNNING");
    }
}
