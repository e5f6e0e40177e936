package dev.slipway.proxy.carry;

import dev.slipway.proxy.api.Orders;
import dev.slipway.proxy.balance.Pool;
import dev.slipway.proxy.tls.Certificates;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.SocketAddress;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.X509KeyManager;

/** Serves the two ports that all host names share. */
public final class Names {
    private static final Pattern CHALLENGE = Pattern.compile("/\\.well-known/acme-challenge/([\\w-]{1,200})");

    /** Marks one proxy's question to another, which is not passed on. */
    private static final String ASKED_BY_A_PEER = "slipway-peer";

    private static final int LONGEST_PROOF = 1000;

    private final Function<String, Optional<Pool>> byHost;
    private final Supplier<Orders.Listening> listening;
    private final Certificates certificates;
    private final Clients clients;

    public Names(
            Function<String, Optional<Pool>> byHost,
            Supplier<Orders.Listening> listening,
            Certificates certificates,
            Clients clients) {
        this.byHost = byHost;
        this.listening = listening;
        this.certificates = certificates;
        this.clients = clients;
    }

    X509KeyManager keys() {
        return certificates.keys();
    }

    void serve(HttpServerRequest request) {
        String host = request.authority() == null
                ? ""
                : request.authority().host().toLowerCase(Locale.ROOT).replaceFirst("\\.$", "");
        Pool pool = byHost.apply(host).orElse(null);
        if (pool == null) {
            Exchange.refuse(request, 404, "Nothing is served under this name.");
            return;
        }
        Matcher challenge = CHALLENGE.matcher(String.valueOf(request.path()));
        if (request.isSSL()) {
            Exchange.carry(request, pool, clients);
        } else if (challenge.matches() && pool.route().certificateFile() == null) {
            prove(request, challenge.group(1), pool.route().peers());
        } else {
            switch (certificates.stateOf(host).security()) {
                case SECURE -> redirect(request, host);
                case PLAIN -> Exchange.carry(request, pool, clients);
                case PENDING, FAILED -> Exchange.refuse(request, 503, "This name has no certificate yet.");
            }
        }
    }

    private void redirect(HttpServerRequest request, String host) {
        int port = listening.get().httpsPort();
        String path = request.uri().startsWith("/") ? request.uri() : "/";
        request.response()
                .setStatusCode(308)
                .putHeader(HttpHeaders.LOCATION, "https://" + host + (port == 443 ? "" : ":" + port) + path)
                .end();
    }

    /** A name may lead to several nodes, and the ACME server asks any of them. */
    private void prove(HttpServerRequest request, String token, List<String> peers) {
        Optional<String> own = certificates.proofOf(token);
        Promise<String> proof = Promise.promise();
        own.ifPresent(proof::complete);
        List<Future<String>> asked = own.isPresent() || request.headers().contains(ASKED_BY_A_PEER)
                ? List.of()
                : peers.stream()
                        .map(peer -> ask(peer, request).onSuccess(proof::tryComplete))
                        .toList();
        Future.join(asked).onComplete(all -> proof.tryFail("nobody has it"));
        proof.future()
                .onComplete(
                        text -> request.response()
                                .putHeader(HttpHeaders.CONTENT_TYPE, "text/plain")
                                .end(text),
                        none -> Exchange.refuse(request, 404, "No such challenge."));
    }

    private Future<String> ask(String peer, HttpServerRequest request) {
        var options = new RequestOptions()
                .setServer(SocketAddress.inetSocketAddress(listening.get().httpPort(), peer))
                .setURI(request.path())
                .putHeader(ASKED_BY_A_PEER, "true")
                .setIdleTimeout(Clients.CONNECT_TIMEOUT_MILLIS);
        return clients.http()
                .request(options)
                .compose(question -> question.authority(request.authority())
                        .send()
                        .compose(answer -> {
                            String length = answer.getHeader(HttpHeaders.CONTENT_LENGTH);
                            if (answer.statusCode() != 200
                                    || length == null
                                    || Long.parseLong(length) > LONGEST_PROOF) {
                                question.reset();
                                return Future.failedFuture("it has none");
                            }
                            return answer.body().map(Buffer::toString);
                        }));
    }
}
