package dev.slipway.system;

import static dev.slipway.system.harness.Workload.crashing;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.AppReport;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Environment.Outcome;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Workload;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Drafts of an environment, and why they are not its status. */
@SystemTest
class SessionsIT {

    @Test
    void editingShowsAsDirtyAndLeavesTheStatusAlone(Environment shop) {
        shop.api().put(shop.path()).expect(201);
        open(shop);
        assertThat(shop.read().path("dirty").asBoolean()).isFalse();

        String edited = open(shop, shop.app("web"));

        assertThat(shop.read().path("dirty").asBoolean()).isTrue();
        assertThat(shop.read().path("openSessions")).hasSize(2);
        assertThat(shop.outcome()).isEqualTo(new Outcome("NEVER_DEPLOYED", 0));

        deploy(shop, edited).succeeds();

        assertThat(shop.read().path("dirty").asBoolean()).isFalse();
        assertThat(state(shop, edited)).isEqualTo("DEPLOYED");
        assertThat(shop.outcome()).isEqualTo(new Outcome("DEPLOYED", 1));
    }

    @Test
    void aNewSessionDoesNotHideAFailureAndAnOldOneDoesNotKeepIt(Environment shop) {
        shop.api().put(shop.path()).expect(201);
        String broken = open(shop, crashing("web"));
        deploy(shop, broken).failsWith("EXITED");

        String mended = open(shop, shop.app("web"));
        assertThat(shop.outcome().status()).isEqualTo("DEPLOY_FAILURE");

        deploy(shop, mended).succeeds();
        assertThat(shop.outcome().status()).isEqualTo("DEPLOYED");
        assertThat(state(shop, broken)).isEqualTo("DEPLOY_FAILURE");
    }

    @Test
    void sessionsThatChangeDifferentWorkloadsAreMerged(Environment shop) {
        shop.deploy(shop.app("web", "1"));
        String upgrade = open(shop, shop.app("web", "2"));
        String addition = open(shop, shop.app("search"));
        deploy(shop, upgrade).succeeds();
        AppReport upgraded = shop.ask("web");

        deploy(shop, addition).succeeds();

        assertThat(upgraded.release()).isEqualTo("2");
        assertThat(shop.ask("web")).isEqualTo(upgraded);
        assertThat(shop.addresses("search")).hasSize(1);
    }

    @Test
    void aSessionThatChangesWhatHasMovedOnIsAConflictThatNamesTheWorkload(Environment shop) {
        shop.deploy(shop.app("checkout", "1"));
        String late = open(shop, shop.app("checkout", "mine"));
        shop.deploy(shop.app("checkout", "theirs"));

        assertThat(shop.api().post(late + "/deploy").expect(409).text()).contains("checkout");

        assertThat(shop.ask("checkout").release()).isEqualTo("theirs");
        assertThat(shop.outcome()).isEqualTo(new Outcome("DEPLOYED", 2));
    }

    @Test
    void aSessionMayDependOnAWorkloadThatWasDeployedAfterItWasOpened(Environment shop) {
        shop.api().put(shop.path()).expect(201);
        String session = open(shop, shop.app("web").with("dependsOn", List.of("cache")));
        shop.deploy(shop.app("cache"));

        deploy(shop, session).succeeds();

        assertThat(shop.ask("web").env()).containsEntry("CACHE_HTTP_ADDRESS", shop.address("cache"));
    }

    /** Gives the session's path. */
    private static String open(Environment shop, Workload... edits) {
        String sessions = shop.path() + "/sessions";
        String session = sessions + "/"
                + shop.api().post(sessions).expect(201).json().path("id").asString();
        for (Workload edit : edits) {
            shop.api().put(session + "/workloads/" + edit.name(), edit.fields()).expect(200);
        }
        return session;
    }

    private static Deployment deploy(Environment shop, String session) {
        return shop.accepted(shop.api().post(session + "/deploy"));
    }

    private static String state(Environment shop, String session) {
        return shop.api().read(session).path("state").asString();
    }
}
