package dev.slipway.orchestrator.engine;

import static dev.slipway.orchestrator.simulation.Workloads.CRASH;
import static dev.slipway.orchestrator.simulation.Workloads.artifact;
import static dev.slipway.orchestrator.simulation.Workloads.latest;
import static dev.slipway.orchestrator.simulation.Workloads.plan;
import static dev.slipway.orchestrator.simulation.Workloads.service;
import static dev.slipway.orchestrator.simulation.World.request;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.simulation.World;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.EnvironmentState;
import dev.slipway.schemas.view.RefusalKind;
import dev.slipway.schemas.view.SessionState;
import dev.slipway.schemas.view.SessionView;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SessionsTest {

    private final World world = new World(1, "a");

    @BeforeEach
    void deployTwoWorkloads() {
        world.deploy(service("web", 1), service("api", 1));
    }

    @Test
    void aFailedSessionStaysOpenAndCanBeMended() {
        String session = open(service("web", 2).setCommand(CRASH));
        deploy(session);
        assertThat(view(session).getState()).isEqualTo(SessionState.DEPLOY_FAILURE);
        assertThat(world.observed.environment().getDirty()).isTrue();

        put(session, service("web", 3));
        deploy(session);

        assertThat(view(session).getState()).isEqualTo(SessionState.DEPLOYED);
        assertThat(world.observed.environment().getStatus()).isEqualTo(EnvironmentState.DEPLOYED);
        assertThat(world.observed.environment().getOpenSessions()).isEmpty();
    }

    @Test
    void changesToDifferentWorkloadsMergeAndChangesToOneConflict() {
        String separate = open(service("api", 2));
        String overlapping = open(service("web", 3));
        world.deploy(service("web", 2), service("api", 1));

        assertThat(deploy(separate).getVersion()).isEqualTo(3);
        assertThat(world.observed.current().getWorkloads())
                .containsExactly(service("web", 2).build(), service("api", 2).build());
        assertThat(view(overlapping).getConflicts()).containsExactly("web");
        DeploymentStatus rejected = deploy(overlapping);
        assertThat(rejected.getState()).isEqualTo(DeploymentState.REJECTED);
        assertThat(rejected.getError().getWorkload()).isEqualTo("web");
        assertThat(view(overlapping).getState()).isEqualTo(SessionState.OPENED);
    }

    @Test
    void aChangeThatSomeoneElseHasDeployedIsNeitherDirtyNorAConflict() {
        String session = open(service("web", 2));

        world.deploy(service("web", 2), service("api", 1));

        assertThat(view(session).getDirty()).isFalse();
        assertThat(view(session).getConflicts()).isEmpty();
    }

    @Test
    void thePlanThatWasDeployedIsNoChangeThoughItHasNoDigests() {
        var unpinned = service("web", 1).setArtifact(artifact(latest(), null));
        world.deploy(unpinned);
        String session = world.send(request(RequestKind.OPEN_SESSION));

        world.send(request(RequestKind.PUT_PLAN).setSessionId(session).setPlan(plan(unpinned)));

        assertThat(view(session).getDirty()).isFalse();
    }

    @Test
    void aMergeThatLosesADependencyIsRejected() {
        String session = open(service("web", 1).setDependsOn(List.of("api")));
        world.deploy(service("web", 1));

        assertThat(deploy(session).getError().getMessage()).contains("dependencies of web");
    }

    @Test
    void aSessionCannotBeEditedWhileItIsDeployingAndCanAfterACancel() {
        String session = open(service("web", 2));
        String id = world.send(request(RequestKind.DEPLOY_SESSION).setSessionId(session));
        assertThat(world.ask(request(RequestKind.DISCARD_SESSION).setSessionId(session))
                        .getRefusal()
                        .getKind())
                .isEqualTo(RefusalKind.CONFLICT);

        world.cancel(id);
        world.end(id);

        assertThat(world.ask(request(RequestKind.DISCARD_SESSION).setSessionId(session))
                        .getRefusal())
                .isNull();
    }

    @Test
    void aSessionIsDiscardedAfterSevenIdleDaysAndForgottenAfterSevenMore() {
        String session = open(service("web", 2));
        world.runFor(Duration.ofDays(6));
        put(session, service("web", 3));
        world.runFor(Duration.ofDays(6));
        assertThat(view(session).getState()).isEqualTo(SessionState.OPENED);

        world.runFor(Duration.ofDays(1));
        assertThat(view(session).getState()).isEqualTo(SessionState.DISCARDED);
        assertThat(world.observed.environment().getDirty()).isFalse();

        world.runFor(Duration.ofDays(7));
        assertThat(world.observed.sessions).isEmpty();
        assertThat(world.observed.verdicts).isEmpty();
    }

    @Test
    void oneSessionTooManyIsRefused() {
        for (int i = 0; i < World.LIMITS.openSessions(); i++) {
            assertThat(world.ask(request(RequestKind.OPEN_SESSION)).getRefusal())
                    .isNull();
        }
        assertThat(world.ask(request(RequestKind.OPEN_SESSION)).getRefusal().getKind())
                .isEqualTo(RefusalKind.TOO_MANY);
    }

    private String open(Workload.Builder change) {
        String session = world.send(request(RequestKind.OPEN_SESSION));
        put(session, change);
        return session;
    }

    private void put(String session, Workload.Builder workload) {
        assertThat(world.ask(request(RequestKind.PUT_WORKLOAD)
                                .setSessionId(session)
                                .setWorkload(workload.build()))
                        .getRefusal())
                .isNull();
    }

    private DeploymentStatus deploy(String session) {
        return world.carryOut(request(RequestKind.DEPLOY_SESSION).setSessionId(session));
    }

    private SessionView view(String session) {
        return world.observed.sessions.get(session);
    }
}
