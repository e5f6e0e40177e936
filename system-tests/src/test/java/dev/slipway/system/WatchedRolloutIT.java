package dev.slipway.system;

import static dev.slipway.system.harness.Patience.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Builds;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.HubFile;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Run;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Unchecked;
import dev.slipway.system.harness.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** A bad release is caught, is shown for what it is, and does not come back by itself. */
@SystemTest
class WatchedRolloutIT {

    private static final Map<String, String> QUICK_CHECK = Map.of("minUptime", "100ms");

    @TempDir
    Path folder;

    @Test
    void aBuildThatDiesAfterItsFirstCheckReplacesNothing(Environment shop) {
        shop.deploy(service("exec sleep 600").with("replicas", 2));
        List<Long> before = generations(shop);
        Path trigger = folder.resolve("die");

        Deployment update = shop.submit(
                service("until [ -e '%s' ]; do sleep 0.1; done; echo out of luck; exit 7".formatted(trigger))
                        .with("replicas", 2)
                        .with("update", Map.of("batch", 1, "grace", "0s", "settle", "5m")));
        await("the new instance is settling")
                .untilAsserted(() -> assertThat(update.read().path("instances")).anySatisfy(instance -> {
                    assertThat(instance.path("stage").asString()).isEqualTo("RUNNING");
                    assertThat(instance.path("message").asString("")).contains("must stay healthy");
                }));
        Unchecked.get(() -> Files.createFile(trigger));

        update.failsWith("EXITED");
        await("the error has the last output")
                .untilAsserted(
                        () -> assertThat(update.read().at("/error/message").asString())
                                .contains("out of luck"));
        assertThat(generations(shop)).isEqualTo(before);
        assertThat(shop.outcome()).isEqualTo(new Environment.Outcome("DEPLOY_FAILURE", 1));
    }

    @Test
    void aCrashLoopShowsItsLastExitAndIsDegraded(Platform platform, Environment shop) throws IOException {
        String script = "until [ -e '%s'$SLIPWAY_REPLICA ]; do sleep 0.1; done; sleep 0.5; exit 7";
        shop.deploy(service(script.formatted(folder.resolve("die"))).with("replicas", 2));

        Files.createFile(folder.resolve("die0"));

        await("it counts as a crash loop").untilAsserted(() -> {
            JsonNode environment = shop.read();
            assertThat(environment.at("/instances/0/crashLooping").asBoolean()).isTrue();
            assertThat(environment.at("/instances/0/lastExit/code").asInt()).isEqualTo(7);
            assertThat(environment.path("health").asString()).isEqualTo("DEGRADED");
        });
        assertThat(platform.cli("status", shop.name()).succeeded().output()).contains("crash loop", "exited with 7, ");
    }

    @Test
    void aRollbackSkipsTheMigrationAndHoldsAnnouncementsUntilItIsResumed(Platform platform, Environment shop) {
        Path ran = folder.resolve("ran");
        HubFile second = shop.hub().serve(Builds.zip("2", 0));
        shop.deploy(migration("1", ran), follower(shop, shop.hub().serve(Builds.zip("1", 0))));
        shop.deploy(migration("2", ran), follower(shop, second));

        assertThat(platform.cli("rollback", shop.name()).succeeded().output()).contains("effects stay: migrate");
        assertThat(ran).hasContent("1\n2");
        assertThat(shop.read().at("/holds/0/artifact").asString()).isEqualTo(shop.name());

        Run held = platform.cli("announce", shop.name(), "--url", second.url(), "--sha256", second.sha256());
        assertThat(held.exitCode()).as(held::output).isOne();
        assertThat(held.output()).contains("REJECTED", "held");
        assertThat(shop.ask("web").release()).isEqualTo("1");

        assertThat(platform.cli("resume", shop.name()).succeeded().output()).contains("SUCCEEDED");
        assertThat(shop.ask("web").release()).isEqualTo("2");
        assertThat(shop.read().path("holds")).isEmpty();
        assertThat(ran).hasContent("1\n2");
    }

    @Test
    void announcingAFailedBuildAgainOrAMisspeltNameFails(Platform platform, Environment shop) {
        shop.deploy(follower(shop, shop.hub().serve(Builds.zip("1", 0))));
        HubFile broken = shop.hub().serve("no app in here".getBytes(UTF_8));
        Function<String, Run> announce = name ->
                platform.cli("announce", name, "--url", broken.url(), "--sha256", broken.sha256(), "--sequence", 2);

        Run first = announce.apply(shop.name());
        Run again = announce.apply(shop.name());
        Run misspelt = announce.apply(shop.name() + "x");

        assertThat(List.of(first, again, misspelt)).extracting(Run::exitCode).containsOnly(1);
        Deployment failed =
                new Deployment(shop.api(), shop.read().path("lastDeploymentId").asString());
        assertThat(again.output())
                .contains(failed.id(), failed.endsAs("FAILED").at("/error/code").asString());
        assertThat(misspelt.output()).contains("did you mean '" + shop.name() + "'?");
    }

    private static Workload service(String script) {
        return Workload.script("web", script).with("health", QUICK_CHECK).with("update", Map.of("grace", "0s"));
    }

    private static Workload follower(Environment shop, HubFile build) {
        return shop.app("web", build).withArtifact("follow", shop.name()).with("update", Map.of("grace", "0s"));
    }

    private static Workload migration(String release, Path ledger) {
        return Workload.script("migrate", "echo %s >>'%s'".formatted(release, ledger))
                .with("lifecycle", "job");
    }

    private static List<Long> generations(Environment shop) {
        return shop.instances("web").stream()
                .map(instance -> instance.path("generation").asLong())
                .toList();
    }
}
