package dev.slipway.orchestrator.secret;

import dev.slipway.orchestrator.environment.EnvironmentScope;
import dev.slipway.orchestrator.environment.Secret;
import dev.slipway.orchestrator.environment.Tables;
import dev.slipway.orchestrator.state.Key;
import dev.slipway.orchestrator.state.Message;
import dev.slipway.orchestrator.status.RefusalKind;
import dev.slipway.orchestrator.status.Refused;
import dev.slipway.schemas.plan.SecretNames;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Values come sealed and go straight to the views, so only the versions are stored. */
public record Secrets(EnvironmentScope scope) {

    public static final int MAX_SECRETS = 500;

    /** How many removed names are remembered with their versions. */
    public static final int MAX_REMOVED = 500;

    public record View(String name, long version, String sealed, Instant updatedAt, String updatedBy) {}

    /** Returns whether the secret is new. */
    public boolean put(String name, String sealed, String actor) throws Refused {
        boolean created = find(name).isEmpty();
        if (created && all().stream().filter(secret -> !secret.removed()).count() >= MAX_SECRETS) {
            throw new Refused(
                    RefusalKind.TOO_LARGE,
                    "An environment takes " + MAX_SECRETS + " secrets, and this one has that many. Remove one first.");
        }
        long last = scope.work()
                .get(key(name))
                .map(Secret::version)
                .orElse(scope.header().retention().forgottenSecretVersion());
        var secret = new Secret(name, last + 1, false, scope.now(), actor);
        scope.work().put(key(name), secret);
        show(secret, sealed);
        return created;
    }

    public void remove(String name) throws Refused {
        Secret secret = find(name)
                .orElseThrow(() -> new Refused(RefusalKind.NOT_FOUND, scope.name() + " has no secret " + name + "."));
        forgetOneIfFull();
        scope.work().put(key(name), secret.withRemoved(true));
        scope.send(Message.Kind.SECRET, name, null);
    }

    /** A secret that has been set or removed since the gateway read it is left as it is. */
    public void reseal(String name, long version, String sealed) {
        find(name).filter(secret -> secret.version() == version).ifPresent(secret -> show(secret, sealed));
    }

    /** Forgets those that were last set no later than this. */
    public void prune(Instant setBy) {
        for (Secret secret : all()) {
            if (!secret.updatedAt().isAfter(setBy)) {
                scope.work().delete(key(secret.name()));
                if (!secret.removed()) {
                    scope.send(Message.Kind.SECRET, secret.name(), null);
                }
            }
        }
    }

    /** Whether nothing is stored, not even of a removed one. */
    public boolean isEmpty() {
        return all().isEmpty();
    }

    private void forgetOneIfFull() {
        List<Secret> removed = all().stream().filter(Secret::removed).toList();
        if (removed.size() >= MAX_REMOVED) {
            Secret lowest = Collections.min(removed, Comparator.comparingLong(Secret::version));
            scope.updateRetention(retention -> retention.withForgottenSecretVersion(
                    Math.max(retention.forgottenSecretVersion(), lowest.version())));
            scope.work().delete(key(lowest.name()));
        }
    }

    private void show(Secret secret, String sealed) {
        scope.send(
                Message.Kind.SECRET,
                secret.name(),
                new View(secret.name(), secret.version(), sealed, secret.updatedAt(), secret.updatedBy()));
    }

    private Optional<Secret> find(String name) {
        if (!SecretNames.NAME.matcher(name).matches()) {
            throw new IllegalArgumentException("expected the name of a secret");
        }
        return scope.work().get(key(name)).filter(secret -> !secret.removed());
    }

    private List<Secret> all() {
        return scope.work().all(Tables.SECRETS.key(scope.name()));
    }

    private Key<Secret> key(String name) {
        return Tables.SECRETS.key(scope.name(), name);
    }
}
