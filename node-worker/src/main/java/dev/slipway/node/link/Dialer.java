package dev.slipway.node.link;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.nimbusds.jose.jwk.ECKey;
import dev.slipway.node.control.ControlPlane;
import dev.slipway.node.machine.OwnAddress;
import dev.slipway.origin.Fault;
import dev.slipway.origin.HttpOrigins;
import dev.slipway.origin.Url;
import dev.slipway.schemas.link.FrameSchema;
import dev.slipway.schemas.link.Handshake;
import dev.slipway.schemas.link.Handshake.Answer;
import dev.slipway.schemas.link.Handshake.Greeting;
import dev.slipway.schemas.link.Handshake.Hello;
import dev.slipway.schemas.link.Handshake.Refusal;
import dev.slipway.schemas.link.Handshake.Welcome;
import dev.slipway.schemas.link.Keys;
import dev.slipway.trust.Pin;
import dev.slipway.trust.PinnedTrust;
import dev.slipway.trust.WrongPinException;
import dev.slipway.trust.tunnel.Pipe;
import dev.slipway.trust.tunnel.WebSockets;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpTimeoutException;
import java.net.http.WebSocketHandshakeException;
import java.nio.channels.UnresolvedAddressException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/** The node's half of the handshake. It says nothing of the node until the other end has proved the installation's key. */
final class Dialer {

    /** How Tomcat and nginx answer plain HTTP on a port with TLS. Their status, 400, does not tell. */
    private static final Pattern ASKS_FOR_TLS = Pattern.compile("requires TLS|sent to HTTPS port");

    private final String url;
    private final Pin pin;
    private final Optional<Url> proxy;
    private final WebSockets sockets;

    /** A link that is open to a gateway which has proved itself. */
    record Greeted(LinkSocket line, Greeting greeting, long deadline) implements AutoCloseable {

        @Override
        public void close() {
            line.close();
        }
    }

    /** @param invite null unless the node is joining */
    record Introduction(
            ECKey key,
            @Nullable String invite,
            String name,
            boolean insistsOnName,
            @Nullable String address,
            Duration keepAlive) {}

    Dialer(String url, Pin pin, Map<String, String> environment) throws IOException {
        this.url = url;
        this.pin = pin;
        try {
            proxy = HttpOrigins.proxyToGateway(Url.parse(url).orElseThrow(), environment);
        } catch (Fault e) {
            throw new IOException("found " + e.getMessage(), e);
        }
        sockets = new WebSockets(
                trustOf(pin),
                proxy.map(via -> InetSocketAddress.createUnresolved(via.host(), via.port()))
                        .orElse(null),
                proxy.map(Url::login).orElse(null));
    }

    static SSLContext trustOf(Pin pin) {
        return PinnedTrust.of(pin).orAuthorities().context(null);
    }

    /** This machine's address on the way to the gateway, as it is now. */
    String ownAddress() throws IOException {
        return OwnAddress.towards(proxy.map(Url::host).orElse(URI.create(url).getHost()));
    }

    Pipe openTunnel(String ticket, String bearer) throws IOException, InterruptedException {
        return sockets.open(url + ControlPlane.TUNNELS + ticket, "Bearer " + bearer);
    }

    /** @throws IOException if another try may succeed */
    Greeted call() throws IOException, LinkRefusedException, InterruptedException {
        long deadline = System.nanoTime() + Handshake.TIME_LIMIT.toNanos();
        String nonce = Handshake.newNonce();
        LinkSocket line = open(nonce);
        try {
            Keys.Signed signed =
                    Keys.verify(requireNonNullElse(answer(line, deadline).signedGreeting(), ""));
            if (!Keys.pinOf(signed.signer()).equals(pin)) {
                throw wrongPin("expected the pin " + pin + " and found " + Keys.pinOf(signed.signer()));
            }
            Greeting greeting = Handshake.read(signed.text(), Greeting.class);
            if (!nonce.equals(greeting.nonce())) {
                throw new IOException("its greeting was meant for another connection");
            }
            return new Greeted(line, greeting, deadline);
        } catch (IllegalArgumentException e) {
            line.close();
            throw new IOException(e.getMessage(), e);
        } catch (IOException | LinkRefusedException | InterruptedException e) {
            line.close();
            throw e;
        }
    }

    Welcome introduce(Greeted gateway, Introduction node)
            throws IOException, LinkRefusedException, InterruptedException {
        var hello = new Hello(
                gateway.greeting().challenge(),
                node.invite(),
                node.name(),
                node.insistsOnName(),
                proxy.isPresent() ? null : node.address(),
                node.keepAlive().toMillis(),
                FrameSchema.UP.textFor(gateway.greeting().reads()));
        gateway.line().send(Keys.sign(Handshake.write(hello), node.key()));
        return Optional.ofNullable(answer(gateway.line(), gateway.deadline()).welcome())
                .orElseThrow(() -> new IOException("the gateway spoke out of turn"));
    }

    private LinkSocket open(String nonce) throws IOException, LinkRefusedException, InterruptedException {
        URI target = URI.create("%s%s?protocol=%d&nonce=%s&reads=%s"
                .formatted(
                        url.replaceFirst("^http", "ws"),
                        Handshake.PATH,
                        Handshake.PROTOCOL,
                        nonce,
                        FrameSchema.DOWN.fingerprint()));

        var line = new LinkSocket();
        try {
            sockets.request().buildAsync(target, line).get(Handshake.TIME_LIMIT.toMillis(), TimeUnit.MILLISECONDS);
            return line;
        } catch (TimeoutException e) {
            line.close();
            throw new IOException("no answer", e);
        } catch (InterruptedException e) {
            line.close();
            throw e;
        } catch (ExecutionException e) {
            Optional<WrongPinException> wrong = WrongPinException.behind(e);
            if (wrong.isPresent()) {
                throw wrongPin(String.valueOf(wrong.get().getMessage()));
            }
            if (asksForTls(e.getCause())) {
                throw new LinkRefusedException(
                        "%s speaks TLS: use --join %s.".formatted(url, url.replaceFirst("^http", "https")), false);
            }
            throw new IOException(describe(requireNonNull(e.getCause())), e);
        }
    }

    private static Answer answer(LinkSocket line, long deadline)
            throws IOException, LinkRefusedException, InterruptedException {
        String text = line.take(String.class, Duration.ofNanos(deadline - System.nanoTime()))
                .orElseThrow(() -> new IOException("no answer"));
        Answer answer;
        try {
            answer = Handshake.read(text, Answer.class);
        } catch (IllegalArgumentException e) {
            throw new IOException("it does not answer as a gateway does", e);
        }
        Refusal refusal = answer.refusal();
        if (refusal == null) {
            return answer;
        } else if (Refusal.NOT_READY.equals(refusal.reason())) {
            throw new IOException("the gateway is not ready");
        }
        throw new LinkRefusedException(refusal.message(), Refusal.REVOKED.equals(refusal.reason()));
    }

    private boolean asksForTls(@Nullable Throwable failure) {
        return url.startsWith("http:")
                && failure instanceof WebSocketHandshakeException refused
                && refused.getResponse().body() instanceof String body
                && ASKS_FOR_TLS.matcher(body).find();
    }

    private LinkRefusedException wrongPin(String finding) {
        return new LinkRefusedException(url + " is not the installation that made the invite: " + finding + ".", false);
    }

    private String describe(Throwable failure) {
        String via =
                proxy.map(address -> ", through the proxy " + address.host()).orElse("");
        if (failure instanceof WebSocketHandshakeException refused) {
            return "it answers with %d%s; a proxy in front of a gateway must pass WebSockets on"
                    .formatted(refused.getResponse().statusCode(), via);
        } else if (failure instanceof HttpTimeoutException) {
            return "no answer" + via;
        } else if (NestedExceptionUtils.getMostSpecificCause(failure) instanceof UnresolvedAddressException) {
            return "the host has no address" + via;
        }
        return (failure instanceof ConnectException ? "no connection" : failure.getMessage()) + via;
    }
}
