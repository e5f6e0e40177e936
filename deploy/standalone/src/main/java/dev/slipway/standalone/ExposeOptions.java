package dev.slipway.standalone;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How other machines reach a gateway. */
final class ExposeOptions {

    @Option(
            names = "--expose",
            paramLabel = "HOST:PORT",
            description = "Also serve the API, the dashboard and nodes' links there, with TLS.")
    @Nullable
    String expose;

    @Option(
            names = "--public-url",
            paramLabel = "URL",
            description = "Where other machines reach it. Invites name this.")
    @Nullable
    String publicUrl;

    @Option(
            names = "--certificate",
            paramLabel = "FILE",
            description = "A PEM chain to show in place of the installation's own.")
    @Nullable
    Path certificate;

    @Option(names = "--certificate-key", paramLabel = "FILE", description = "Its private key, in PEM.")
    @Nullable
    Path certificateKey;

    Settings settings() {
        return Settings.NONE
                .with("slipway.gateway.expose", expose)
                .with("slipway.gateway.public-url", publicUrl)
                .with("slipway.gateway.certificate", certificate)
                .with("slipway.gateway.certificate-key", certificateKey);
    }
}
