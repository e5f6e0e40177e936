package dev.slipway.gateway.settings;

import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;

/**
 * The settings under {@code slipway.gateway} by which other machines join. docs/joining.md explains them.
 *
 * @param expose {@code HOST:PORT} of a second port, with TLS
 * @param publicUrl where nodes and people reach the gateways
 * @param certificate a PEM file with a chain to show in place of the installation's own certificate
 * @param keysDir which all gateways share
 * @param home the folder that Slipway is installed in, which the launcher names
 */
@ConfigurationProperties("slipway.gateway")
public record JoinSettings(
        @Nullable String expose,
        @Nullable String publicUrl,
        @Nullable Path certificate,
        @Nullable Path certificateKey,
        @Nullable Path keysDir,
        @Nullable Path home) {

    private static final Pattern HOST_AND_PORT = Pattern.compile("([\\w.-]+|\\[[0-9A-Fa-f:.]+]):([1-9]\\d{0,4})");
    private static final Pattern SITE = Pattern.compile("https?://([A-Za-z0-9.-]+|\\[[0-9A-Fa-f:.]+])(:\\d{1,5})?/*");
    private static final int LAST_PORT = 65_535;

    public JoinSettings {
        if (publicUrl != null
                && (!SITE.matcher(publicUrl).matches() || URI.create(publicUrl).getHost() == null)) {
            throw new IllegalArgumentException(
                    "expected a public URL such as https://deploy.example:7443, without a path, and found "
                            + publicUrl);
        }
        if (expose != null && addressOf(expose).getAddress().isAnyLocalAddress() && publicUrl == null) {
            throw new IllegalArgumentException(
                    "exposing " + expose + " needs --public-url, the address by which other machines reach this one");
        }
        if ((certificate == null) != (certificateKey == null) || (certificate != null && expose == null)) {
            throw new IllegalArgumentException("--certificate and --certificate-key need each other, and --expose");
        }
    }

    public Optional<InetSocketAddress> exposed() {
        return Optional.ofNullable(expose).map(JoinSettings::addressOf);
    }

    /** Without a slash at its end. */
    public Optional<String> url() {
        return Optional.ofNullable(publicUrl)
                .map(url -> url.replaceFirst("/+$", ""))
                .or(() -> Optional.ofNullable(expose).map(address -> "https://" + address));
    }

    private static InetSocketAddress addressOf(String text) {
        Matcher parts = HOST_AND_PORT.matcher(text);
        if (!parts.matches() || Integer.parseInt(parts.group(2)) > LAST_PORT) {
            throw new IllegalArgumentException("expected to expose HOST:PORT, such as 0.0.0.0:7443, and found " + text);
        }
        var address = new InetSocketAddress(parts.group(1), Integer.parseInt(parts.group(2)));
        if (address.isUnresolved()) {
            throw new IllegalArgumentException("the host to expose, " + parts.group(1) + ", has no address");
        }
        return address;
    }
}
