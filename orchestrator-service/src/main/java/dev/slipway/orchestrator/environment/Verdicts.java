package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.definition.Plans;
import dev.slipway.orchestrator.definition.Previews;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.rollout.Inventory;
import dev.slipway.orchestrator.rollout.MissingSecrets;
import dev.slipway.orchestrator.rollout.Roster;
import dev.slipway.orchestrator.state.Tables;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.status.VolumeState;
import dev.slipway.schemas.status.VolumeStatus;
import dev.slipway.schemas.store.StoredName;
import dev.slipway.schemas.store.TimerKind;
import dev.slipway.schemas.topic.ViewKey;
import dev.slipway.schemas.view.Preview;
import dev.slipway.schemas.view.Refusal;
import dev.slipway.schemas.view.RefusalKind;
import dev.slipway.schemas.view.Verdict;
import dev.slipway.schemas.view.View;
import java.util.Objects;

/** Carries out the requests that make no deployment, and answers each of them once. */
final class Verdicts {

    private final Environment environment;
    private final Fleet fleet;

    Verdicts(Environment environment, Fleet fleet) {
        this.environment = environment;
        this.fleet = fleet;
    }

    boolean hasAnswered(Request request) {
        return environment
                .ledger()
                .read(Tables.ANSWERED.key(environment.name(), request.getId()))
                .isPresent();
    }

    void answer(Request request, boolean environmentExisted) {
        try {
            give(request, carryOut(request, environmentExisted));
        } catch (Refused refused) {
            refuse(request, refused.refusal());
        }
    }

    void refuse(Request request, Refusal refusal) {
        give(request, Verdict.newBuilder().setRefusal(refusal));
    }

    void forget(String requestId) {
        environment.ledger().delete(Tables.ANSWERED.key(environment.name(), requestId));
        environment.outbox().erase(ViewKey.verdict(environment.name(), requestId));
    }

    private Verdict.Builder carryOut(Request request, boolean environmentExisted) throws Refused {
        Verdict.Builder verdict = Verdict.newBuilder();
        var sessions = new Sessions(environment);
        switch (request.getKind()) {
            case CREATE_ENVIRONMENT -> verdict.setCreated(!environmentExisted);
            case DEPLOY, DEPLOY_SESSION, PREVIEW_ROLLBACK -> verdict.setPreview(dryRun(request));
            case PREVIEW_DELETE -> verdict.setPreview(preview(Plans.empty(), request.getPurge()));
            case ABANDON_VOLUME ->
                abandonVolume(
                        Objects.requireNonNull(request.getWorkloadName()),
                        Objects.requireNonNull(request.getReplica()),
                        Objects.requireNonNull(request.getVolumeName()));
            case OPEN_SESSION -> {
                if (!environmentExisted) {
                    throw new Refused(RefusalKind.NOT_FOUND, "There is no environment " + environment.name() + ".");
                }
                sessions.open(request);
            }
            case PUT_PLAN, PUT_WORKLOAD, REMOVE_WORKLOAD -> sessions.edit(request);
            case DISCARD_SESSION -> sessions.discard(Objects.requireNonNull(request.getSessionId()));
            case PUT_SECRET -> verdict.setCreated(new Secrets(environment).put(request));
            case REMOVE_SECRET -> new Secrets(environment).remove(request);
            case RESEAL_SECRET -> new Secrets(environment).reseal(request);
            default -> throw new IllegalArgumentException("this release does not know that kind of request");
        }
        return verdict;
    }

    /** Only a dry run is refused for a missing secret, since a node may have a file that it has not reported yet. */
    private Preview dryRun(Request request) throws Refused {
        Plan target = new Targets(environment).of(request, request.getPlan()).getPlan();
        Roster roster = roster();
        MissingSecrets missing = MissingSecrets.of(target, roster, fleet);
        if (!missing.workloads().isEmpty()) {
            throw new Refused(RefusalKind.INVALID, missing.message(), missing.workloads());
        }
        Targets.checkAddresses(request, target, roster, fleet);
        return preview(target, request.getPurge());
    }

    private Preview preview(Plan target, boolean purge) {
        Preview preview = Previews.between(environment.current().getPlan(), target);
        var inventory = new Inventory(roster(), target);
        if (purge) {
            preview.setPurgedVolumes(inventory.purgeable(fleet));
            preview.setKeptVolumes(inventory.keptByPurge(fleet));
        } else {
            preview.setKeptVolumes(inventory.unused());
        }
        return preview;
    }

    private void abandonVolume(String workload, int replica, String name) throws Refused {
        Roster roster = roster();
        String path = workload + "/" + replica + "/" + name;
        Plan current = environment.current().getPlan();
        VolumeStatus volume = new Inventory(roster, current)
                .find(workload, replica, name)
                .orElseThrow(
                        () -> new Refused(RefusalKind.NOT_FOUND, environment.name() + " has no volume " + path + "."));
        if (volume.getState() != VolumeState.MISSING) {
            throw new Refused(
                    RefusalKind.CONFLICT,
                    "Only a MISSING volume can be abandoned, and " + path + " is " + volume.getState() + ".");
        }
        if (environment.running().isPresent()) {
            throw new Refused(RefusalKind.CONFLICT, "A deployment is running. Abandon " + path + " once it has ended.");
        }
        roster.abandonVolume(workload, replica, name, current);
    }

    private Roster roster() {
        return new Roster(environment.ledger(), environment.stored(), environment.now());
    }

    private void give(Request request, Verdict.Builder verdict) {
        verdict.setRequestId(request.getId()).setFingerprint(request.getFingerprint());
        environment
                .outbox()
                .show(
                        ViewKey.verdict(environment.name(), request.getId()),
                        View.newBuilder().setVerdict(verdict.build()));
        environment
                .ledger()
                .put(Tables.ANSWERED.key(environment.name(), request.getId()), new StoredName(request.getId()));
        environment.setTimer(environment.now().plus(History.KEPT_AT_LEAST), TimerKind.VERDICT, request.getId());
    }
}
