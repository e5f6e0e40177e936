package dev.slipway.standalone;

import dev.slipway.gateway.settings.JoinSettings;
import dev.slipway.node.machine.OwnAddress;
import dev.slipway.trust.Pin;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;

/**
 * What it means for {@code up} that other machines reach it.
 *
 * @param pinned whether it ends TLS itself
 * @param address its own on a private network, under which the node {@code local} lists its instances
 */
record Exposure(String url, boolean pinned, Optional<String> address) {

    /** Tailscale's and carriers' addresses, and IPv6's unique local ones, besides those that Java calls site-local. */
    private static final Pattern ALSO_PRIVATE =
            Pattern.compile("100\\.(6[4-9]|[7-9]\\d|1[01]\\d|12[0-7])\\..*|f[cd]\\w\\w:.*");

    /** Empty unless the settings expose a port or name a public URL. Throws if they are wrong, before anything has started. */
    static Optional<Exposure> of(Settings settings) {
        var environment = new StandardEnvironment();
        environment.getPropertySources().addFirst(new MapPropertySource("arguments", Map.copyOf(settings.asMap())));
        JoinSettings join;
        try {
            join = Binder.get(environment).bindOrCreate("slipway.gateway", JoinSettings.class);
        } catch (org.springframework.boot.context.properties.bind.BindException e) {
            throw new CannotRunException(
                    "Slipway cannot run: "
                            + NestedExceptionUtils.getMostSpecificCause(e).getMessage() + ".",
                    e);
        }
        join.exposed().ifPresent(Exposure::requireFree);
        return join.url()
                .map(url -> new Exposure(
                        url,
                        join.exposed().isPresent(),
                        privateAddress(join.exposed(), URI.create(url).getHost())));
    }

    List<String> describe(Pin pin) {
        return List.of(
                "Other machines reach it at " + url,
                "  To add a node   slipway nodes invite NAME",
                "  To use it there slipway login NAME " + url + (pinned ? " --pin " + pin : ""));
    }

    /** Workloads listen on it, so a public address is never chosen unasked. */
    private static Optional<String> privateAddress(Optional<InetSocketAddress> exposed, String publicHost) {
        try {
            InetAddress own = InetAddress.getByName(OwnAddress.towards(exposed.map(InetSocketAddress::getAddress)
                    .filter(address -> !address.isAnyLocalAddress() && !address.isLoopbackAddress())
                    .map(InetAddress::getHostAddress)
                    .orElse(publicHost)));
            return Optional.of(own.getHostAddress())
                    .filter(address -> own.isSiteLocalAddress()
                            || ALSO_PRIVATE.matcher(address).matches());
        } catch (IOException noRoute) {
            return Optional.empty();
        }
    }

    private static void requireFree(InetSocketAddress address) {
        try (var socket = new ServerSocket()) {
            socket.bind(address);
        } catch (IOException e) {
            throw new CannotRunException(
                    "Cannot expose %s:%d: %s."
                            .formatted(address.getHostString(), address.getPort(), CannotRunException.reason(e)),
                    e);
        }
    }
}
