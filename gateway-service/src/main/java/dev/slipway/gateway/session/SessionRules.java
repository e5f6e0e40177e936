package dev.slipway.gateway.session;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.admission.Admission;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.Limit;
import dev.slipway.gateway.settings.GatewaySettings;
import dev.slipway.gateway.view.Environments;
import dev.slipway.model.Fault;
import dev.slipway.schemas.view.SessionState;
import dev.slipway.schemas.view.SessionView;
import java.util.Map;
import java.util.stream.Collectors;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;

/** What the views already show to be wrong with a request about a session. The orchestrator checks again. */
@Component
final class SessionRules {

    private final Environments environments;
    private final Admission admission;
    private final int maxOpen;

    SessionRules(Environments environments, Admission admission, GatewaySettings settings) {
        this.environments = environments;
        this.admission = admission;
        this.maxOpen = settings.limits().openSessions();
    }

    void requireRoom(String environment) {
        int open = environments.get(environment).getStatus().getOpenSessions().size();
        if (open >= maxOpen) {
            throw ApiException.tooMany(
                    Limit.OPEN_SESSIONS,
                    "The environment %s has %d open sessions, and the limit is %d."
                            .formatted(environment, open, maxOpen));
        }
    }

    /** A session is one person's draft, so only its owner or an admin changes or deploys it. */
    void requireOwner(Caller caller, String environment, String id) {
        caller.require(Permission.DEPLOY, environment);
        String owner = environments.session(environment, id).getOwner();
        if (!owner.equals(caller.subject()) && caller.role() != Permission.ADMIN) {
            throw ApiException.forbidden(
                    "The session belongs to " + owner + ". Only its owner or an admin can change it.");
        }
    }

    void requireDeployable(Caller caller, String environment, String id) {
        boolean requested =
                environments.pending(environment).stream().anyMatch(request -> id.equals(request.getSessionId()));
        SessionView session = environments.session(environment, id);
        SessionState state = requested ? SessionState.DEPLOYING : session.getState();
        if (state != SessionState.OPENED && state != SessionState.DEPLOY_FAILURE) {
            throw ApiException.conflict("Expected an open session and found it " + state + ".");
        }
        if (!session.getConflicts().isEmpty()) {
            String since = " since version " + session.getBaseVersion();
            Map<String, String> by = RivalChange.of(session, environment, environments).stream()
                    .collect(Collectors.toMap(
                            RivalChange::workload,
                            change -> ", last by " + change.actor() + " in version " + change.version()));
            throw new ApiException(
                    HttpStatus.CONFLICT,
                    "Both this session and the environment have changed " + String.join(", ", session.getConflicts())
                            + since + ".",
                    session.getConflicts().stream()
                            .map(name -> new Fault(
                                    "workloads." + name,
                                    null,
                                    "also changed in the environment" + since + by.getOrDefault(name, "")))
                            .toList());
        }
        // A draft that will be merged is only part of a plan, and the orchestrator checks the whole.
        if (session.getBaseVersion()
                == environments.get(environment).getStatus().getVersion()) {
            admission.check(caller, environment, session.getPlan());
        } else {
            admission.checkEachWorkload(caller, environment, session.getPlan());
        }
    }
}
