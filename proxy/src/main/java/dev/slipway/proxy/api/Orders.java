package dev.slipway.proxy.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that a proxy should serve. Every host in an address is numeric, so that the proxy never waits for a name server.
 *
 * @param id repeated in the {@link ProxyState} once these are in force
 */
public record Orders(String id, Listening listening, Acme acme, List<Route> routes) {
    public record Listening(String host, int httpPort, int httpsPort) {}

    /** @param trust a PEM file with the authorities of the server's own certificate. Null for the system's */
    public record Acme(
            String directory,
            @Nullable String contact,
            @Nullable String trust) {
        public static final String LETS_ENCRYPT = "https://acme-v02.api.letsencrypt.org/directory";
    }

    /** One port of one workload. */
    public record Name(String environment, String workload, String port) {}

    /** What the instances speak. With either kind of HTTP, callers may use both. */
    public enum Protocol {
        TCP,
        HTTP,
        H2C
    }

    /**
     * @param localOnly whether only this machine may connect to {@code ports}
     * @param certificateFile a chain and its key for {@code hosts}. Null has them ordered
     * @param peers the other proxies with these hosts, at any of which an ACME server may ask
     * @param holdMillis how long a request waits while no instance can take it
     * @param trial {@code DEPLOYMENT/CHECKPOINT}. The new version's requests are counted for as long as it stays the same, and the old one's
     *     for as long as the deployment does
     */
    public record Route(
            Name name,
            Protocol protocol,
            List<Integer> ports,
            boolean localOnly,
            List<String> hosts,
            @Nullable String certificateFile,
            List<String> peers,
            long holdMillis,
            @Nullable String trial,
            List<Target> targets) {}

    /**
     * @param weight 0 for one that gets requests only while no other can
     * @param onTrial whether its requests are counted as the new version's
     * @param protocol null for that of its route
     */
    public record Target(
            long generation,
            String host,
            int port,
            int weight,
            boolean onTrial,
            @Nullable Protocol protocol) {}
}
