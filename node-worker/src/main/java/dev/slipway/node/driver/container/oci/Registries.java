package dev.slipway.node.driver.container.oci;

import dev.slipway.node.driver.Preparation;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.transfer.Access;
import dev.slipway.node.transfer.Fetch;
import dev.slipway.node.transfer.Peers;
import dev.slipway.node.transfer.Requester;
import dev.slipway.node.transfer.Transfers;
import dev.slipway.origin.HttpOrigins;
import dev.slipway.origin.registry.ImageName;
import dev.slipway.origin.registry.Login;
import dev.slipway.origin.registry.Repository;
import dev.slipway.schemas.plan.PinState;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Consumer;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.stereotype.Component;

/** Pulls images through the node's own downloads, so with their ranges, retries, cache and peers. Thread-safe. */
@Component
@EnableConfigurationProperties(RegistrySettings.class)
public final class Registries {

    private final RegistrySettings settings;
    private final Transfers transfers;
    private final HttpOrigins http;
    private final DockerLogins dockerLogins;

    Registries(RegistrySettings settings, Transfers transfers, HttpOrigins http) {
        this.settings = settings;
        this.transfers = transfers;
        this.http = http;
        dockerLogins = new DockerLogins(settings, System.getenv());
    }

    /**
     * Looks the tag up unless the source is pinned, and tells {@link Preparation#verified} the digest that it has. For
     * an image of several platforms that is the index's, from which every node can find its own.
     */
    public Image pull(Source source, Duration stallTimeout, Preparation preparation)
            throws StepFailure, IOException, InterruptedException {
        return pull(
                new Fetch(source, preparation.credential(), Access.ANY, preparation.peers(), stallTimeout),
                preparation,
                preparation::verified);
    }

    /** One that a build starts from. The plan's login and its peers are for something else, and its digest pins nothing. */
    public Image pullBase(String reference, Duration stallTimeout, Preparation preparation)
            throws StepFailure, IOException, InterruptedException {
        String[] parts = reference.split("@sha256:", 2);
        Source source = Source.newBuilder()
                .setKind(SourceKind.IMAGE)
                .setLocation(reference)
                .setSha256(parts.length == 2 ? parts[1] : null)
                .setPinState(PinState.UNCONFIRMED)
                .build();
        return pull(new Fetch(source, null, Access.ANY, Peers.NONE, stallTimeout), preparation, digest -> {});
    }

    /** As images spell this node's. */
    public static String architecture() {
        return Platform.ofNode(System.getProperty("os.arch")).architecture();
    }

    /** @param asked its access is worked out here, since that depends on whether the node lends a login */
    private Image pull(Fetch asked, Preparation preparation, Consumer<String> verified)
            throws StepFailure, IOException, InterruptedException {
        Source source = asked.source();
        ImageName name = ImageName.parse(source.getLocation(), settings.defaultHost())
                .orElseThrow(() -> new StepFailure(
                        ErrorCode.ARTIFACT_NOT_FOUND,
                        "expected an image such as nginx:1.27 or registry.example/shop:2 and found "
                                + source.getLocation()));
        String own = asked.credential();
        String environment = preparation.requester().environment();
        Login.Secret secret = own != null
                ? () -> own
                : dockerLogins.lentTo(environment, name.registry()).orElse(null);
        var requester = new Requester(environment, secret != null);
        var request = new Fetch(source, own, requester.accessTo(source), asked.peers(), asked.stallTimeout());
        try (var repository = new Repository(name, secret, settings.rules(), http);
                var pull = new Pull(transfers, repository, request, requester, preparation)) {
            return pull.image(name, Platform.ofNode(System.getProperty("os.arch")), verified);
        } catch (StepFailure e) {
            throw new StepFailure(e.code(), "could not pull " + source.getLocation() + ": " + e.getMessage(), e);
        }
    }
}
