package dev.slipway.node.driver.container.oci;

import dev.slipway.node.driver.Preparation;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.transfer.Fetch;
import dev.slipway.node.transfer.Requester;
import dev.slipway.node.transfer.Transfers;
import dev.slipway.node.transfer.origin.HttpOrigins;
import dev.slipway.schemas.plan.Source;
import java.io.IOException;
import java.time.Duration;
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
        ImageName name = ImageName.parse(source.getLocation(), settings.defaultHost());
        String own = preparation.credential();
        String environment = preparation.requester().environment();
        Login.Secret secret = own != null
                ? () -> own
                : dockerLogins.lentTo(environment, name.registry()).orElse(null);
        var requester = new Requester(environment, preparation.requester().hasSecret() || secret != null);
        var request = new Fetch(source, own, requester.accessTo(source), preparation.peers(), stallTimeout);
        try (var repository = new Repository(name, secret, settings, http);
                var pull = new Pull(transfers, repository, request, requester, preparation)) {
            return pull.image(name, Platform.ofNode(System.getProperty("os.arch")));
        } catch (StepFailure e) {
            throw new StepFailure(e.code(), "could not pull " + source.getLocation() + ": " + e.getMessage(), e);
        }
    }
}
