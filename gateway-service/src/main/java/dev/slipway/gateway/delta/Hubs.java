package dev.slipway.gateway.delta;

import dev.slipway.delta.DeltaException;
import dev.slipway.gateway.keys.SecretKeys;
import dev.slipway.gateway.view.Secrets;
import dev.slipway.origin.Credentials;
import dev.slipway.origin.HttpOrigins;
import dev.slipway.origin.Origin;
import dev.slipway.origin.Url;
import dev.slipway.origin.registry.ImageName;
import dev.slipway.origin.registry.RegistryRules;
import dev.slipway.origin.registry.Repository;
import dev.slipway.schemas.plan.SourceKind;
import java.util.List;
import java.util.Optional;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/** Finds the way to a piece's hub or registry. It reads a node's settings for hosts and registries, and so keeps a node's rules. */
@Component
final class Hubs {
    private final HttpOrigins http;
    private final RegistryRules registries;
    private final Secrets secrets;
    private final SecretKeys keys;

    Hubs(Environment settings, Secrets secrets, SecretKeys keys) {
        this.secrets = secrets;
        this.keys = keys;
        Binder binder = Binder.get(settings);
        var open = new HttpOrigins(listOf(binder, "transfer.allowed-hosts"), System.getenv());
        http = binder.bind("slipway.node.allow-processes", Boolean.class).orElseGet(() -> false)
                ? open
                : open.withLoopbackClosedToPlans();
        registries = new RegistryRules(
                binder.bind("slipway.node.registries.default-host", String.class)
                        .orElseGet(() -> RegistryRules.DOCKER_HUB),
                listOf(binder, "registries.plain-http"));
    }

    Origin originOf(Piece piece) throws DeltaException {
        if (piece.kind() == Piece.Kind.LAYER) {
            return repositoryOf(piece).blob(piece.id());
        } else if (piece.source().getKind() == SourceKind.IMAGE) {
            return repositoryOf(piece).manifest("sha256:" + piece.id());
        }
        Url url = Url.parse(piece.source().getLocation()).orElseThrow(() -> new DeltaException("no http or https URL"));
        Credentials credentials = secretOf(piece)
                .map(secret -> Credentials.ofSecret(secret, true))
                .orElse(Credentials.NONE);
        return piece.kind() == Piece.Kind.UNPINNED ? http.external(url, credentials) : http.pinned(url, credentials);
    }

    Optional<String> digestOfTag(Piece image) throws DeltaException, InterruptedException {
        try (Repository repository = repositoryOf(image)) {
            return repository.digestOf(nameOf(image).tag());
        }
    }

    /** Where this gateway takes the piece's image to be. */
    String repositoryAddressOf(Piece piece) throws DeltaException {
        return Repository.baseOf(nameOf(piece), registries).toString();
    }

    private Repository repositoryOf(Piece piece) throws DeltaException {
        String secret = secretOf(piece).orElse(null);
        return new Repository(nameOf(piece), secret == null ? null : () -> secret, registries, http);
    }

    private ImageName nameOf(Piece piece) throws DeltaException {
        return ImageName.parse(piece.source().getLocation(), registries.defaultHost())
                .orElseThrow(() -> new DeltaException("no name of an image"));
    }

    private Optional<String> secretOf(Piece piece) throws DeltaException {
        String name = piece.artifact().getAuth();
        Optional<String> value = Optional.ofNullable(name)
                .flatMap(auth -> secrets.find(piece.environment(), auth)
                        .flatMap(secret -> keys.open(piece.environment(), auth, secret.getSealed())));
        if (name != null && value.isEmpty()) {
            throw new DeltaException("that the secret " + name + " is not one of the cluster's");
        }
        return value;
    }

    private static List<String> listOf(Binder binder, String name) {
        return binder.bind("slipway.node." + name, Bindable.listOf(String.class))
                .orElseGet(List::of);
    }
}
