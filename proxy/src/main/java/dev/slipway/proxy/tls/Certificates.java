package dev.slipway.proxy.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.proxy.api.Orders;
import dev.slipway.proxy.api.ProxyState;
import dev.slipway.proxy.api.ProxyState.Security;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.logging.Logger;
import java.util.regex.Pattern;
import javax.net.ssl.X509KeyManager;
import org.jspecify.annotations.Nullable;

/** The certificate of each host name. One thread follows the orders, another renews, and any may ask. */
public final class Certificates {
    private static final Logger log = Logger.getLogger(Certificates.class.getName());

    /** No public authority certifies these, so none is asked. */
    private static final Pattern PRIVATE_NAME = Pattern.compile(
            "[^.]*|.*\\.(example|test|invalid|localhost|local|internal|lan|home\\.arpa)|(.*\\.)?example\\.(com|net|org)");

    /** Let's Encrypt allows five failures an hour. */
    private static final Duration FIRST_PAUSE = Duration.ofMinutes(2);

    private static final Duration LONGEST_PAUSE = Duration.ofHours(1);

    private record Setback(String cause, Duration pause, Instant until) {}

    private final Path root;
    private final Vertx vertx;
    private final Clock clock;
    private final Map<String, Identity> identities = new ConcurrentHashMap<>();
    private final Map<String, Setback> setbacks = new ConcurrentHashMap<>();
    private final Map<String, String> proofs = new ConcurrentHashMap<>();

    /** By host, the file that its certificate is, or will be, in. */
    private volatile Map<String, Path> files = Map.of();

    private volatile @Nullable AcmeOrders acme;

    public Certificates(Path root, Vertx vertx, Clock clock) {
        this.root = root;
        this.vertx = vertx;
        this.clock = clock;
    }

    public X509KeyManager keys() {
        return new KeysByName(identities);
    }

    public Optional<String> proofOf(String token) {
        return Optional.ofNullable(proofs.get(token));
    }

    /** Reads what is new. A host whose new certificate is of no use keeps the one that it has. */
    public synchronized void follow(Orders.Acme server, Map<String, Orders.Route> routesByHost) {
        Path folder = root.resolve(
                UUID.nameUUIDFromBytes(server.directory().getBytes(UTF_8)).toString());
        acme = new AcmeOrders(server, folder, proofs, vertx);
        Map<String, Path> next = new HashMap<>();
        routesByHost.forEach((host, route) -> {
            Path file =
                    route.certificateFile() == null ? folder.resolve(host + ".pem") : Path.of(route.certificateFile());
            next.put(host, file);
            if (!file.equals(files.get(host))) {
                setbacks.remove(host);
                if (route.certificateFile() != null || Files.exists(file)) {
                    load(host, file);
                }
            }
        });
        identities.keySet().retainAll(next.keySet());
        setbacks.keySet().retainAll(next.keySet());
        files = next;
    }

    /** Orders what is missing or near its end. It may take minutes. */
    public void renew() throws InterruptedException {
        AcmeOrders orders = acme;
        for (Map.Entry<String, Path> wanted : files.entrySet()) {
            String host = wanted.getKey();
            Path file = wanted.getValue();
            if (orders != null && file.startsWith(root) && !isBeyondCertifying(host) && isDue(host, file)) {
                try {
                    orders.order(host, file);
                    log.info(() -> "Got a certificate for " + host);
                    loadIfStillWanted(host, file);
                } catch (IOException | RuntimeException e) {
                    setBack(host, "could not get a certificate: " + e.getMessage());
                }
            }
        }
    }

    public ProxyState.HostState stateOf(String host) {
        Identity identity = identities.get(host);
        Setback setback = setbacks.get(host);
        if (identity != null) {
            String expired = identity.expiresAt().isBefore(clock.instant())
                    ? "has a certificate that expired at " + identity.expiresAt()
                    : null;
            return new ProxyState.HostState(host, Security.SECURE, setback != null ? setback.cause : expired);
        } else if (setback != null) {
            return new ProxyState.HostState(host, Security.FAILED, setback.cause);
        }
        return isBeyondCertifying(host)
                ? new ProxyState.HostState(
                        host, Security.PLAIN, "has no HTTPS, since no public authority certifies such a name")
                : new ProxyState.HostState(host, Security.PENDING, "waits for its certificate");
    }

    private boolean isBeyondCertifying(String host) {
        AcmeOrders orders = acme;
        return orders != null
                && orders.server().directory().equals(Orders.Acme.LETS_ENCRYPT)
                && PRIVATE_NAME.matcher(host).matches();
    }

    private boolean isDue(String host, Path file) {
        Identity identity = identities.get(host);
        Setback setback = setbacks.get(host);
        return (identity == null || Files.notExists(file) || identity.renewAt().isBefore(clock.instant()))
                && (setback == null || setback.until.isBefore(clock.instant()));
    }

    private synchronized void loadIfStillWanted(String host, Path file) {
        if (file.equals(files.get(host))) {
            load(host, file);
        }
    }

    private void load(String host, Path file) {
        try {
            Identity identity = Identity.read(file);
            if (!identity.covers(host)) {
                throw new IOException("it is for other names");
            }
            identities.put(host, identity);
            setbacks.remove(host);
        } catch (IOException e) {
            setBack(host, "cannot use its certificate: " + e.getMessage());
        }
    }

    private void setBack(String host, String cause) {
        Setback last = setbacks.get(host);
        Duration pause =
                last == null ? FIRST_PAUSE : Collections.min(List.of(last.pause.multipliedBy(2), LONGEST_PAUSE));
        setbacks.put(host, new Setback(cause, pause, clock.instant().plus(pause)));
        log.warning(() -> host + " " + cause);
    }
}
