package dev.slipway.orchestrator.engine;

import static dev.slipway.orchestrator.simulation.Workloads.database;
import static dev.slipway.orchestrator.simulation.Workloads.job;
import static dev.slipway.orchestrator.simulation.Workloads.plan;
import static dev.slipway.orchestrator.simulation.Workloads.service;
import static dev.slipway.orchestrator.simulation.World.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.slipway.orchestrator.history.DeletedEnvironment;
import dev.slipway.orchestrator.secret.Secrets;
import dev.slipway.orchestrator.simulation.World;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.store.StoredInstance;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.topic.ViewKey;
import dev.slipway.schemas.view.Refusal;
import dev.slipway.schemas.view.RefusalKind;
import dev.slipway.schemas.view.SecretUse;
import dev.slipway.schemas.view.SecretView;
import dev.slipway.schemas.view.Verdict;
import dev.slipway.schemas.view.ViewKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SecretsTest {

    private static final Duration ALMOST_A_WEEK = DeletedEnvironment.KEPT.minusMinutes(10);

    private final World world = new World(1, "a", "b");

    @Test
    void theFirstSecretCreatesTheEnvironmentAndIsShownBeforeItAndTheVerdict() {
        List<ViewKind> order = new ArrayList<>();
        world.meter = decision -> decision.outputs().stream()
                .filter(output -> output.topic() == Topics.VIEWS)
                .forEach(output -> order.add(ViewKey.parse(output.key()).kind()));

        assertThat(put("db.password", "one").getCreated()).isTrue();

        assertThat(order).containsExactly(ViewKind.SECRET, ViewKind.ENVIRONMENT, ViewKind.VERDICT);
        SecretView secret = world.observed.secrets.get("db.password");
        assertThat(List.of(secret.getVersion(), secret.getSealed(), secret.getUpdatedBy()))
                .isEqualTo(List.of(1L, "one", "ci"));
    }

    @Test
    void versionsGoOnCountingAfterARemoval() {
        put("key", "one");
        assertThat(put("key", "two").getCreated()).isFalse();

        assertThat(remove("key").getRefusal()).isNull();
        assertThat(world.observed.secrets).isEmpty();
        assertThat(remove("key").getRefusal().getKind()).isEqualTo(RefusalKind.NOT_FOUND);

        assertThat(put("key", "three").getCreated()).isTrue();
        assertThat(world.observed.secrets.get("key").getVersion()).isEqualTo(3);
    }

    @Test
    void resealingReplacesOnlyTheValueAndOnlyOfThatVersion() {
        assertThat(reseal("key", 1, "early").getRefusal()).isNull();
        assertThat(world.observed.view).isNull();
        put("key", "one");
        put("key", "two");
        SecretView before = world.observed.secrets.get("key");
        world.runFor(Duration.ofMinutes(1));

        assertThat(reseal("key", 1, "stale").getRefusal()).isNull();
        assertThat(world.observed.secrets.get("key")).isEqualTo(before);
        reseal("key", 2, "anew");
        assertThat(world.observed.secrets.get("key"))
                .isEqualTo(SecretView.newBuilder(before).setSealed("anew").build());

        remove("key");
        assertThat(reseal("key", 2, "late").getRefusal()).isNull();
        assertThat(world.observed.secrets).isEmpty();
    }

    @Test
    void secretsAndRemovedNamesAreBoundedAndNoVersionComesTwice() {
        IntStream.range(0, Secrets.MAX_SECRETS).forEach(number -> put("key" + number, "one"));
        assertThat(put("another", "one").getRefusal().getKind()).isEqualTo(RefusalKind.TOO_LARGE);
        assertThat(put("key7", "two").getRefusal()).isNull();

        IntStream.range(0, Secrets.MAX_SECRETS).forEach(number -> remove("key" + number));
        put("another", "one");
        remove("another");

        assertThat(world.state.keys())
                .filteredOn(key -> key.startsWith("secret/"))
                .hasSize(Secrets.MAX_REMOVED)
                .doesNotContain("secret/shop/key0");
        put("key0", "two");
        assertThat(world.observed.secrets.get("key0").getVersion()).isEqualTo(2);
    }

    @Test
    void theyOutliveADeletionByAWeekAndOneThatIsSetLaterHasAWeekOfItsOwn() {
        put("old", "one");
        world.deploy(service("web", 1));
        world.runFor(Duration.ofDays(30));
        world.carryOut(request(RequestKind.DELETE));
        world.runFor(ALMOST_A_WEEK);
        put("late", "one");
        assertThat(world.observed.secrets).containsOnlyKeys("old", "late");

        world.runFor(ALMOST_A_WEEK);
        assertThat(world.observed.versions).isEmpty();
        assertThat(world.observed.secrets).containsOnlyKeys("late");
        assertThat(world.observed.view).isNotNull();

        world.runFor(Duration.ofMinutes(20));
        assertThat(world.observed.secrets).isEmpty();
        assertThat(world.observed.view).isNull();
        assertThat(world.state.keys()).containsExactly("environment/shop", "fleet/a", "fleet/b");
    }

    @Test
    void aGenerationKeepsTheVersionsThatItWasAssignedUntilARestart() {
        put("key", "one");
        put("hub", "one");
        Workload.Builder web = needing("key", service("web", 1)).setFiles(Map.of("conf", "${secret:file}"));
        web.getArtifact().setAuth("hub");
        world.deploy(web, needing("key", job("migrate", 1)));

        put("key", "two");
        world.runFor(Duration.ofMinutes(1));

        assertThat(world.observed.wanted())
                .singleElement()
                .satisfies(generation ->
                        assertThat(generation.getSecretVersions()).containsOnly(entry("key", 1L), entry("hub", 1L)));
        assertThat(world.observed.view.getSecretUses())
                .containsExactly(
                        new SecretUse("file", "web", 0L),
                        new SecretUse("hub", "web", null),
                        new SecretUse("key", "migrate", null),
                        new SecretUse("key", "web", 1L));

        world.carryOut(request(RequestKind.RESTART).setWorkloadName("web"));
        assertThat(world.observed.view.getSecretUses()).contains(new SecretUse("key", "web", 2L));
    }

    @Test
    void anInstanceOfTheFirstReleaseHoldsAFile() {
        world.deploy(needing("key", service("web", 1)));
        world.state.edit(StoredInstance.class, instance -> instance.setHeldSecrets(null));

        put("key", "one");

        assertThat(world.observed.view.getSecretUses()).containsExactly(new SecretUse("key", "web", 0L));
        assertThat(world.starts).hasSize(1);
    }

    @Test
    void aMissingSecretIsAFaultOfADryRunAndNotOfADeployment() {
        files("a");
        files("b", "other/key");
        Workload.Builder web = needing("key", service("web", 1));

        Refusal refusal = dryRun(web, service("api", 1));
        assertThat(refusal.getKind()).isEqualTo(RefusalKind.INVALID);
        assertThat(refusal.getWorkloads()).containsExactly("web");
        assertThat(refusal.getMessage()).contains("web needs key", "slipway secret set");

        assertThat(world.deploy(web).getState()).isEqualTo(DeploymentState.SUCCEEDED);
        var rollback = request(RequestKind.PREVIEW_ROLLBACK).setVersion(1L).setDryRun(true);
        assertThat(world.ask(rollback).getRefusal()).isEqualTo(refusal);
        String session = world.send(request(RequestKind.OPEN_SESSION));
        var draft = request(RequestKind.DEPLOY_SESSION).setSessionId(session).setDryRun(true);
        assertThat(world.ask(draft).getRefusal()).isEqualTo(refusal);

        put("key", "one");
        assertThat(dryRun(web)).isNull();
    }

    @Test
    void aFileCountsOnlyOnTheNodesThatTheWorkloadNeeds() {
        world.deploy(database("db", 1).setNode("b"));
        files("a", "shop/key");
        files("b");

        assertThat(dryRun(needing("key", service("web", 1)))).isNull();
        assertThat(dryRun(needing("key", service("web", 1)).setNode("b"))).isNotNull();
        assertThat(dryRun(needing("key", service("web", 1)).setEveryNode(true))).isNotNull();
        assertThat(dryRun(needing("key", database("db", 1)))).isNotNull();

        world.amend("b", facts -> facts.setSecretFiles(null));
        assertThat(dryRun(needing("key", service("web", 1)).setEveryNode(true))).isNull();
    }

    private static Workload.Builder needing(String secret, Workload.Builder workload) {
        return workload.setSecrets(Map.of("KEY", secret));
    }

    private void files(String node, String... files) {
        world.amend(node, facts -> facts.setSecretFiles(List.of(files)));
    }

    private Refusal dryRun(Workload.Builder... workloads) {
        return world.ask(request(RequestKind.DEPLOY).setPlan(plan(workloads)).setDryRun(true))
                .getRefusal();
    }

    private Verdict put(String name, String sealed) {
        return world.ask(request(RequestKind.PUT_SECRET).setSecretName(name).setSealedSecret(sealed));
    }

    private Verdict remove(String name) {
        return world.ask(request(RequestKind.REMOVE_SECRET).setSecretName(name));
    }

    private Verdict reseal(String name, long version, String sealed) {
        return world.ask(request(RequestKind.RESEAL_SECRET)
                .setSecretName(name)
                .setVersion(version)
                .setSealedSecret(sealed));
    }
}
