package dev.slipway.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.OpenSession;
import dev.slipway.schemas.view.Refusal;
import dev.slipway.schemas.view.RefusalKind;
import dev.slipway.schemas.view.SessionState;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SessionsTest extends GatewayCase {

    private final String session = path + "/sessions/" + id;

    @Test
    void creatingAnEnvironmentTellsWhetherItWasNew() {
        var creating = first.begin("PUT", path, "");
        cluster.write(views.deployed(), views.verdict(awaitRequest(1), verdict -> verdict.setCreated(true)));
        assertThat(creating.join().expect(201).at("/name")).isEqualTo(name);

        var repeating = first.begin("PUT", path, "");
        cluster.write(views.verdict(awaitRequest(2), verdict -> {}));
        repeating.join().expect(200);
    }

    @Test
    void whenTheOrchestratorIsSilentARetryWithTheKeyFindsTheSameSession() {
        cluster.write(views.deployed());
        var unknown = second.key(name).post(path + "/sessions", "").expect(503);
        Request request = awaitRequest(1);
        assertThat(unknown.at("/id")).isEqualTo(request.getId());

        List<OpenSession> open = List.of(new OpenSession(request.getId(), "admin", false));
        cluster.write(
                views.session(id, closed -> closed.setState(SessionState.DISCARDED)),
                views.session(request.getId(), opened -> {}),
                views.environment(view -> view.getStatus().setOpenSessions(open)),
                views.verdict(request, verdict -> {}));

        assertThat(second.key(name).post(path + "/sessions", "").expect(201).at("/id"))
                .isEqualTo(request.getId());
        assertThat(first.get(path + "/sessions").each("items", "id")).containsExactly(request.getId());
        second.post(path + "/sessions", "").expect(429);
    }

    @Test
    void anEditIsAnsweredWithTheSessionThatItLeft() {
        cluster.write(views.session(id, opened -> {}), views.deployed());
        var editing = first.begin("PUT", session + "/workloads/api", "command: [api]");
        Request request = awaitRequest(1);
        cluster.write(views.session(id, edited -> edited.setDirty(true)), views.verdict(request, verdict -> {}));

        assertThat(request.getKind()).isEqualTo(RequestKind.PUT_WORKLOAD);
        assertThat(request.getSessionId()).isEqualTo(id);
        assertThat(request.getWorkload().getName()).isEqualTo("api");
        assertThat(editing.join().expect(200).at("/dirty")).isEqualTo("true");
        assertThat(first.put(session + "/workloads/api", "command: [api]\nnode: nowhere")
                        .expect(422)
                        .each("errors", "line"))
                .containsExactly("2");
    }

    @ParameterizedTest
    @CsvSource({
        "DELETE, /workloads/api, REMOVE_WORKLOAD, NOT_FOUND, 404",
        "DELETE, '', DISCARD_SESSION, CONFLICT, 409",
        "PUT, /plan, PUT_PLAN, TOO_LARGE, 413"
    })
    void theOrchestratorsRefusalReachesTheCaller(
            String method, String route, RequestKind kind, RefusalKind refusal, int status) {
        cluster.write(views.session(id, opened -> {}), views.deployed());
        var editing = first.begin(method, session + route, method.equals("PUT") ? PLAN : "");
        Request request = awaitRequest(1);
        cluster.write(
                views.verdict(request, verdict -> verdict.setRefusal(new Refusal(refusal, "the reason", List.of()))));

        assertThat(request.getKind()).isEqualTo(kind);
        assertThat(editing.join().expect(status).at("/detail")).isEqualTo("the reason");
    }

    @Test
    void aSessionDeploysOnceAndOnlyWithoutConflictsOrFaults() {
        cluster.write(views.session(id, opened -> opened.setConflicts(List.of("web"))), views.deployed());
        assertThat(first.post(session + "/deploy", "").expect(409).each("errors", "path"))
                .containsExactly("workloads.web");

        cluster.write(views.session(id, opened -> {
            opened.setBaseVersion(1);
            opened.getPlan().getWorkloads().get(0).setDependsOn(List.of("db"));
        }));
        assertThat(first.post(session + "/deploy", "").expect(422).text()).contains("db");

        cluster.write(views.session(id, failed -> failed.setState(SessionState.DEPLOY_FAILURE)));
        assertThat(first.post(session + "/deploy", "").expect(202).at("/sessionId"))
                .isEqualTo(id);
        assertThat(second.post(session + "/deploy", "").expect(409).text()).contains("DEPLOYING");
    }

    @Test
    void onlyItsOwnerOrAnAdminChangesASession() {
        cluster.write(views.session(id, opened -> opened.setOwner("owner-1")), views.deployed());
        Api colleague = as("deploy");

        colleague.get(session).expect(200);
        assertThat(colleague.delete(session).expect(403).text()).contains("owner-1");
        colleague.post(session + "/deploy", "").expect(403);
        first.post(session + "/deploy", "").expect(202);
    }
}
