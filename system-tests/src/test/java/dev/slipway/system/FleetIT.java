package dev.slipway.system;

import static dev.slipway.system.harness.Builds.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.AppReport;
import dev.slipway.system.harness.Browser;
import dev.slipway.system.harness.Builds;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.HubFile;
import dev.slipway.system.harness.Patience;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Run;
import dev.slipway.system.harness.Worker;
import dev.slipway.system.harness.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Two real workers that die, return and are drained, beside a platform that gives up on a node within seconds. */
@Order(2)
class FleetIT {

    private static final String QUICK_HEARTBEATS = "--slipway.node.heartbeat-interval=500ms";
    private static final Map<String, String> EDGE = Map.of("tier", "edge");

    private static Platform platform;
    private static Hub hub;
    private static Worker east;
    private static Worker west;

    private Environment shop;

    @BeforeAll
    static void start() {
        platform = Platform.start(
                "fleet",
                QUICK_HEARTBEATS,
                "--slipway.orchestrator.lost-after=6s",
                "--slipway.orchestrator.node-timeout=9s");
        hub = new Hub();
        east = platform.join(QUICK_HEARTBEATS, "--label", "tier=edge", "--cpu", "1");
        west = platform.join(QUICK_HEARTBEATS, "--label", "tier=edge", "--cpu", "1");
    }

    @AfterAll
    static void stop() {
        east.close();
        west.close();
        hub.close();
        platform.close();
    }

    @BeforeEach
    void newEnvironment() {
        shop = platform.newEnvironment(hub);
        awaitState(east, "ONLINE");
        awaitState(west, "ONLINE");
    }

    @AfterEach
    void leaveNothing() {
        shop.accepted(platform.api().delete(shop.path() + "?purge=true")).succeeds();
        assertThat(shop.processes()).isEmpty();
    }

    @Test
    void aNodeKilledDuringARolloutFailsItAndCleansUpWhenItReturns() {
        shop.deploy(shop.app("web", "1").on(east));
        AppReport before = shop.ask("web");
        HubFile slow = hub.serve(Builds.zip("2", 4 * MIB)).throttledTo(10_000);
        Deployment update = shop.submit(shop.app("web", slow).on(east));
        slow.awaitServed(1);

        east.kill();

        assertThat(update.failsWith("NODE_LOST")).contains(east.id());
        assertThat(update.read().path("unconfirmedNodes").valueStream().map(JsonNode::asString))
                .containsExactly(east.id());
        assertThat(shop.health()).isEqualTo("UNKNOWN");

        east.start();

        Patience.await("the old version is all there is")
                .untilAsserted(() -> assertThat(shop.health()).isEqualTo("HEALTHY"));
        Patience.await("the download is given up").until(() -> slow.connections() == 0);
        assertThat(shop.ask("web")).isEqualTo(before);
    }

    @Test
    void aNodeThatReturnsAfterItsInstancesMovedStopsThem() {
        shop.deploy(onTheEdge(shop.app("web")).with("replicas", 2));
        assertThat(nodesOf("web")).containsExactlyInAnyOrder(east.id(), west.id());

        east.kill();

        Patience.await("both replicas run on the other node")
                .untilAsserted(() -> assertThat(nodesOf("web")).containsExactly(west.id(), west.id()));
        assertThat(shop.processes()).hasSize(3);

        east.start();

        Patience.await("the one that was left behind is stopped")
                .untilAsserted(() -> assertThat(shop.processes()).hasSize(2));
        assertThat(shop.addresses("web"))
                .hasSize(2)
                .allMatch(address -> Api.at(address).answers());
        assertThat(shop.outcome()).isEqualTo(new Environment.Outcome("DEPLOYED", 1));
    }

    @Test
    void aDrainMovesWhatCanMoveAndListsWhatCannot() {
        shop.deploy(
                onTheEdge(shop.app("web")).with("replicas", 2),
                shop.app("db").on(west).with("volumes", Map.of("data", "data")));
        AppReport db = shop.ask("db");
        String drain = "/v1/nodes/" + west.id() + "/drain";

        JsonNode drained = platform.api().put(drain).expect(200).json();

        assertThat(drained.path("state").asString()).isEqualTo("DRAINING");
        assertThat(drained.path("staying").findValuesAsString("workload")).containsExactly("db");
        Patience.await("both replicas run on the other node")
                .untilAsserted(() -> assertThat(nodesOf("web")).containsExactly(east.id(), east.id()));
        assertThat(shop.ask("db")).isEqualTo(db);
        assertThat(shop.processes()).hasSize(3);
        platform.api().delete(drain).expect(200);
    }

    @Test
    void neitherAnotherDataFolderNorForgettingItsNodeGivesUpAVolumeUnasked() throws IOException {
        shop.deploy(onTheEdge(shop.app("db", "1")).with("volumes", Map.of("data", "data")));
        Worker home = shop.read().at("/volumes/0/node").asString().equals(east.id()) ? east : west;
        home.close();
        Files.move(home.data(), home.data().resolveSibling("former"));
        home.start();

        Patience.await("the volume is missed")
                .untilAsserted(() -> assertThat(
                                platform.cli("status", shop.name()).succeeded().output())
                        .contains("WAITING (VOLUME_MISSING)")
                        .containsPattern("db/0/data +" + home.id() + " +MISSING"));
        assertThat(shop.processes()).isEmpty();
        platform.cli("volumes", shop.name(), "--abandon", "db/0/data").succeeded();
        Patience.await("it runs on an empty volume").until(() -> shop.health().equals("HEALTHY"));

        home.close();
        awaitState(home, "LOST");
        Run refused = platform.cli("nodes", "forget", home.id());
        assertThat(refused.exitCode()).isOne();
        assertThat(refused.output()).contains(shop.name() + "/db/0/data");
        platform.cli("nodes", "forget", home.id(), "--abandon").succeeded();
        Patience.await("it runs on the other node").until(() -> shop.health().equals("HEALTHY"));
        assertThat(shop.read().at("/volumes/0/node").asString()).isNotEqualTo(home.id());
        home.start();
    }

    @Test
    void theDashboardDrainsANodeAndForgetsItOnlyWithItsVolumesGivenUp() {
        shop.deploy(onTheEdge(shop.app("db")).with("volumes", Map.of("data", "data")));
        Worker home = shop.read().at("/volumes/0/node").asString().equals(east.id()) ? east : west;
        String card = "[aria-label='Node " + home.id() + "']";
        try (Browser browser = Browser.chromium()) {
            browser.signIn(shop.api(), "/nodes");
            browser.press(card + " header button", "Drain");
            browser.press("dialog button", "Drain");
            awaitState(home, "DRAINING");
            browser.press(card + " header button", "Stop draining");
            browser.press("dialog button", "Stop draining");
            awaitState(home, "ONLINE");

            home.close();
            try {
                browser.press(card + " header button", "Forget");
                browser.press("dialog button", "Forget");
                browser.sees("dialog .notice", shop.name() + "/db/0/data");
                browser.press(
                        "dialog label",
                        "Give up its volumes, so that they start empty elsewhere: " + shop.name() + "/db/0/data");
                browser.press("dialog button", "Forget");
                browser.seesNo(card);
                Patience.await("it runs on the other node")
                        .until(() -> shop.health().equals("HEALTHY"));
            } finally {
                home.start();
            }
        }
    }

    @Test
    void anOfflineNodeUnderReplicasAllIsNotWaitedForAndCatchesUp() {
        shop.deploy(onTheEdge(shop.app("agent", "1")).with("replicas", "all"));
        west.stop();
        awaitState(west, "LOST");

        shop.deploy(onTheEdge(shop.app("agent", "2")).with("replicas", "all"));
        assertThat(releases("agent")).containsExactlyInAnyOrder("1", "2");

        west.start();

        Patience.await("the node has caught up")
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(releases("agent")).containsExactly("2", "2"));
        assertThat(shop.outcome()).isEqualTo(new Environment.Outcome("DEPLOYED", 2));
    }

    @Test
    void whatFitsOnNoNodeWaitsVisiblyAndThenFails() {
        Deployment tooMuch = shop.submit(onTheEdge(shop.app("web"))
                .with("replicas", 3)
                .with("resources", Map.of("cpu", 0.75))
                .with("stallTimeout", "4s"));

        assertThat(tooMuch.watch()).anyMatch(seen -> seen.toString().contains("waiting for a node"));
        assertThat(tooMuch.failsWith("NO_CAPACITY")).contains("no room for 0.75 cpu");
        assertThat(shop.processes()).isEmpty();
    }

    private static Workload onTheEdge(Workload workload) {
        return workload.anywhere().with("nodeLabels", EDGE);
    }

    private static void awaitState(Worker worker, String state) {
        Patience.await(worker.id() + " is " + state)
                .until(() -> platform.api()
                        .read("/v1/nodes/" + worker.id())
                        .path("state")
                        .asString()
                        .equals(state));
    }

    private List<String> nodesOf(String workload) {
        return shop.instances(workload).stream()
                .map(instance -> instance.path("stage").asString().equals("RUNNING")
                        ? instance.path("node").asString()
                        : "not running")
                .toList();
    }

    private List<String> releases(String workload) {
        return shop.addresses(workload).stream()
                .map(address -> AppReport.from(address).release())
                .toList();
    }
}
