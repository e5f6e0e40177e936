package dev.slipway.node.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.slipway.node.driver.SecretFiles;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.machine.Secrets;
import dev.slipway.proxy.api.Orders;
import dev.slipway.schemas.node.Backend;
import dev.slipway.schemas.node.ProxyRoute;
import dev.slipway.schemas.node.Routing;
import dev.slipway.schemas.plan.ProxyMode;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns routes into what the proxy can use without asking anybody: numeric hosts, and certificates in files in memory. */
final class OrderWriter {
    /** It holds no certificate, so the proxy goes on with the one that it has. */
    private static final String UNREADABLE = "/dev/null";

    private final ProxySettings settings;
    private final Secrets secrets;
    private final SecretFiles memory;
    private final Map<String, String> resolved = new HashMap<>();
    private final Map<String, Path> certificates = new HashMap<>();

    /** @param problems by route, why its certificate could not be read */
    record Written(Orders orders, Map<Orders.Name, String> problems) {}

    OrderWriter(ProxySettings settings, Secrets secrets, SecretFiles memory) {
        this.settings = settings;
        this.secrets = secrets;
        this.memory = memory;
    }

    Written write(Map<String, Routing> tables, String listenHost) throws IOException {
        List<Orders.Route> routes = new ArrayList<>();
        Map<Orders.Name, String> problems = new HashMap<>();
        Set<String> inUse = new HashSet<>();
        for (Map.Entry<String, Routing> table : tables.entrySet()) {
            for (ProxyRoute route : table.getValue().getRoutes()) {
                var name = new Orders.Name(table.getKey(), route.getWorkload(), route.getPort());
                try {
                    routes.add(route(name, route, certificateOf(name, route, table.getValue(), inUse)));
                } catch (StepFailure e) {
                    problems.put(name, e.getMessage());
                    routes.add(route(name, route, UNREADABLE));
                }
            }
        }
        for (String unused : certificates.keySet().stream()
                .filter(pem -> !inUse.contains(pem))
                .toList()) {
            Files.deleteIfExists(requireNonNull(certificates.remove(unused)));
        }
        var listening = new Orders.Listening(listenHost, settings.httpPort(), settings.httpsPort());
        Orders.Acme acme = settings.acme().forTheProxy();
        String id = UUID.nameUUIDFromBytes(
                        List.of(listening, acme, routes).toString().getBytes(UTF_8))
                .toString();
        return new Written(new Orders(id, listening, acme, routes), problems);
    }

    /** Takes over what an earlier worker has found each host to be, in case no name server answers now. */
    void recall(Map<String, Routing> tables, Orders former) {
        for (Orders.Route ordered : former.routes()) {
            Stream.ofNullable(tables.get(ordered.name().environment()))
                    .flatMap(table -> table.getRoutes().stream())
                    .flatMap(route -> route.getBackends().stream())
                    .forEach(backend -> ordered.targets().stream()
                            .filter(target -> target.generation() == backend.getGeneration())
                            .forEach(target -> resolved.put(hostOf(backend), target.host())));
        }
    }

    void forgetCertificates() throws IOException {
        certificates.clear();
        memory.removeAll();
    }

    private @Nullable String certificateOf(Orders.Name name, ProxyRoute route, Routing table, Set<String> inUse)
            throws StepFailure, IOException {
        String secret = route.getCertificate();
        if (secret == null) {
            return null;
        }
        String pem = requireNonNull(secrets.read(
                        name.environment(),
                        table.getSecretVersions().keySet(),
                        table.getSealedSecrets(),
                        Set.of(secret),
                        ErrorCode.START_FAILED)
                .get(secret));
        inUse.add(pem);
        if (!certificates.containsKey(pem)) {
            certificates.put(pem, memory.write(pem));
        }
        return requireNonNull(certificates.get(pem)).toString();
    }

    private Orders.Route route(Orders.Name name, ProxyRoute route, @Nullable String certificateFile) {
        return new Orders.Route(
                name,
                protocolOf(route.getProxy()),
                route.getNumbers(),
                route.getLocalOnly(),
                route.getHosts(),
                certificateFile,
                route.getPeers().stream()
                        .flatMap(peer -> resolve(peer).stream())
                        .toList(),
                route.getHoldMillis(),
                route.getTrial(),
                route.getBackends().stream()
                        .flatMap(backend -> target(backend).stream())
                        .toList());
    }

    private static Orders.Protocol protocolOf(ProxyMode mode) {
        return switch (mode) {
            case HTTP -> Orders.Protocol.HTTP;
            case H2C -> Orders.Protocol.H2C;
            case TCP, UNKNOWN -> Orders.Protocol.TCP;
        };
    }

    private Optional<Orders.Target> target(Backend backend) {
        int port =
                Integer.parseInt(backend.getAddress().substring(hostOf(backend).length() + 1));
        return resolve(hostOf(backend))
                .filter(host -> port <= 65535)
                .map(host -> new Orders.Target(
                        backend.getGeneration(),
                        host,
                        port,
                        backend.getWeight(),
                        backend.getOnTrial(),
                        backend.getProxy() == null ? null : protocolOf(backend.getProxy())));
    }

    private static String hostOf(Backend backend) {
        return backend.getAddress().substring(0, backend.getAddress().lastIndexOf(':'));
    }

    /** While a name server is away, the last answer holds. */
    private Optional<String> resolve(String host) {
        try {
            resolved.put(host, InetAddress.getByName(host).getHostAddress());
        } catch (UnknownHostException e) {
            return Optional.ofNullable(resolved.get(host));
        }
        return Optional.ofNullable(resolved.get(host));
    }
}
