package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.state.Ledger;
import dev.slipway.orchestrator.state.Table.StoreKey;
import dev.slipway.orchestrator.state.Tables;
import dev.slipway.schemas.plan.SecretNames;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.status.EnvironmentState;
import dev.slipway.schemas.store.StoredEnvironment;
import dev.slipway.schemas.store.StoredSecret;
import dev.slipway.schemas.store.TimerKind;
import dev.slipway.schemas.topic.ViewKey;
import dev.slipway.schemas.view.RefusalKind;
import dev.slipway.schemas.view.SecretView;
import dev.slipway.schemas.view.View;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** An environment's secrets. Their values come sealed and go straight to the views, so only the versions are stored. */
final class Secrets {

    static final int MAX_SECRETS = 500;

    /** How many removed names are remembered with their versions. */
    static final int MAX_REMOVED = 500;

    private final Environment environment;
    private final Ledger ledger;

    Secrets(Environment environment) {
        this.environment = environment;
        this.ledger = environment.ledger();
    }

    /** Returns whether the secret is new. */
    boolean put(Request request) throws Refused {
        String name = nameIn(request);
        boolean created = find(name).isEmpty();
        if (created && all().stream().filter(secret -> !secret.getRemoved()).count() >= MAX_SECRETS) {
            throw new Refused(
                    RefusalKind.TOO_LARGE,
                    "An environment takes " + MAX_SECRETS + " secrets, and this one has that many. Remove one first.");
        }
        long last = ledger.read(key(name))
                .map(StoredSecret::getVersion)
                .orElse(environment.stored().getForgottenSecretVersion());
        var secret = new StoredSecret(name, last + 1, false, environment.now(), request.getActor());
        show(ledger.put(key(name), secret), request);
        if (environment.stored().getOutcome() == EnvironmentState.DELETED) {
            environment.setTimer(expiryOf(secret), TimerKind.PRUNE, "");
        }
        return created;
    }

    void remove(Request request) throws Refused {
        String name = nameIn(request);
        StoredSecret secret = find(name)
                .orElseThrow(
                        () -> new Refused(RefusalKind.NOT_FOUND, environment.name() + " has no secret " + name + "."));
        forgetOneIfFull();
        secret.setRemoved(true);
        ledger.put(key(name), secret);
        environment.outbox().erase(ViewKey.secret(environment.name(), name));
    }

    /** A secret that has been set or removed since the gateway read it is left as it is. */
    void reseal(Request request) {
        find(nameIn(request))
                .filter(secret -> Objects.equals(request.getVersion(), secret.getVersion()))
                .ifPresent(secret -> show(secret, request));
    }

    /** For a deleted environment whose week is over. A secret that was set after the deletion has a week of its own. */
    void prune() {
        for (StoredSecret secret : all()) {
            if (!expiryOf(secret).isAfter(environment.now())) {
                ledger.delete(key(secret.getName()));
                if (!secret.getRemoved()) {
                    environment.outbox().erase(ViewKey.secret(environment.name(), secret.getName()));
                }
            }
        }
    }

    /** Whether nothing is stored, not even of a removed one. */
    boolean isEmpty() {
        return all().isEmpty();
    }

    private void forgetOneIfFull() {
        List<StoredSecret> removed =
                all().stream().filter(StoredSecret::getRemoved).toList();
        if (removed.size() >= MAX_REMOVED) {
            StoredSecret lowest = Collections.min(removed, Comparator.comparingLong(StoredSecret::getVersion));
            StoredEnvironment stored = environment.stored();
            stored.setForgottenSecretVersion(Math.max(stored.getForgottenSecretVersion(), lowest.getVersion()));
            ledger.delete(key(lowest.getName()));
        }
    }

    private void show(StoredSecret secret, Request request) {
        var view = new SecretView(
                secret.getName(),
                secret.getVersion(),
                Objects.requireNonNull(request.getSealedSecret(), "the sealed value is missing"),
                secret.getUpdatedAt(),
                secret.getUpdatedBy());
        environment
                .outbox()
                .show(
                        ViewKey.secret(environment.name(), secret.getName()),
                        View.newBuilder().setSecret(view));
    }

    private Optional<StoredSecret> find(String name) {
        return ledger.read(key(name)).filter(secret -> !secret.getRemoved());
    }

    private List<StoredSecret> all() {
        return ledger.readAll(Tables.SECRETS.key(environment.name()));
    }

    private StoreKey<StoredSecret> key(String name) {
        return Tables.SECRETS.key(environment.name(), name);
    }

    private static Instant expiryOf(StoredSecret secret) {
        return secret.getUpdatedAt().plus(DeletedEnvironment.KEPT);
    }

    private static String nameIn(Request request) {
        String name = request.getSecretName();
        if (name == null || !SecretNames.NAME.matcher(name).matches()) {
            throw new IllegalArgumentException("expected the name of a secret");
        }
        return name;
    }
}
