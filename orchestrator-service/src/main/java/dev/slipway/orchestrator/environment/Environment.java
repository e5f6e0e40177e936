package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.definition.Plans;
import dev.slipway.orchestrator.state.Ledger;
import dev.slipway.orchestrator.state.Outbox;
import dev.slipway.orchestrator.state.Tables;
import dev.slipway.orchestrator.state.Timers;
import dev.slipway.schemas.store.Blueprint;
import dev.slipway.schemas.store.StoredEnvironment;
import dev.slipway.schemas.store.StoredTimer;
import dev.slipway.schemas.store.StoredVersion;
import dev.slipway.schemas.store.TimerKind;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;

/** One environment for the length of one decision. */
record Environment(StoredEnvironment stored, Ledger ledger, Outbox outbox, Limits limits, Instant now) {

    String name() {
        return stored.getName();
    }

    /** The version in force, which is empty before the first success and after a deletion. */
    Blueprint current() {
        return stored.getDeployed()
                ? version(stored.getVersion()).orElseThrow().getBlueprint()
                : new Blueprint(Plans.empty(), new HashMap<>());
    }

    /** What an announcement patches: the version in force, or else the last attempt at one. */
    Blueprint latest() {
        return stored.getDeployed() ? current() : target().orElseGet(this::current);
    }

    Optional<Blueprint> target() {
        return ledger.read(Tables.TARGETS.key(name()));
    }

    Optional<StoredVersion> version(long number) {
        return number < 0 ? Optional.empty() : ledger.read(Tables.VERSIONS.key(name(), number));
    }

    Optional<Deployment> deployment(String id) {
        return ledger.edit(Tables.DEPLOYMENTS.key(name(), id)).map(deployment -> new Deployment(this, deployment));
    }

    Optional<Deployment> running() {
        return Optional.ofNullable(stored.getActive()).flatMap(this::deployment);
    }

    /** The next first. */
    List<Deployment> queued() {
        return stored.getQueue().stream()
                .map(id -> deployment(id).orElseThrow())
                .toList();
    }

    void setTimer(Instant due, TimerKind kind, String id) {
        Timers.set(ledger, due, kind, name(), id);
    }

    /** Makes sure that a pass runs no later than this. There is only ever one such timer. */
    void passBy(Instant due) {
        Instant planned = stored.getNextPassAt();
        if (planned == null || due.isBefore(planned)) {
            cancelPass();
            stored.setNextPassAt(due);
            setTimer(due, TimerKind.PASS, "");
        }
    }

    void cancelPass() {
        Instant planned = stored.getNextPassAt();
        if (planned != null) {
            Timers.clear(ledger, new StoredTimer(planned, TimerKind.PASS, name(), ""));
            stored.setNextPassAt(null);
        }
    }
}
