package dev.slipway.proxy.carry;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.proxy.balance.Lease;
import dev.slipway.proxy.balance.Pool;
import io.vertx.core.Future;
import io.vertx.core.http.ConnectionPoolTooBusyException;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.NetSocket;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One request, from its caller to an instance and back. Bodies stream both ways, no faster than they are taken. It goes
 * to another instance if it could not be sent, or if it got no answer and sending it twice does no harm.
 */
final class Exchange {
    private static final Set<HttpMethod> SAFE = Set.of(HttpMethod.GET, HttpMethod.HEAD, HttpMethod.OPTIONS);
    private static final int MOST_REPEATS = 2;
    private static final int MOST_ATTEMPTS = 100;

    private final HttpServerRequest request;
    private final HttpServerResponse response;
    private final Pool pool;
    private final Clients clients;
    private final long since = System.nanoTime();
    private final boolean hasBody;
    private @Nullable HttpClientRequest outgoing;
    private boolean callerLeft;
    private int attempts;
    private int repeats;

    private Exchange(HttpServerRequest request, Pool pool, Clients clients) {
        this.request = request;
        this.response = request.response();
        this.pool = pool;
        this.clients = clients;
        String length = request.getHeader(HttpHeaders.CONTENT_LENGTH);
        hasBody = length != null
                ? !length.equals("0")
                : request.headers().contains(HttpHeaders.TRANSFER_ENCODING)
                        || (request.version() == HttpVersion.HTTP_2 && !SAFE.contains(request.method()));
    }

    static void carry(HttpServerRequest request, Pool pool, Clients clients) {
        if (request.method().equals(HttpMethod.CONNECT)) {
            refuse(request, 405, "This is no forward proxy.");
            return;
        } else if (!Headers.fitHttp1(request)) {
            refuse(request, 400, "The request has a line break or a space where none may be.");
            return;
        }
        var exchange = new Exchange(request, pool, clients);
        if (exchange.hasBody) {
            request.pause();
        }
        request.response().closeHandler(closed -> exchange.onCallerLeft());
        exchange.attempt(null);
    }

    static void refuse(HttpServerRequest request, int status, String why) {
        request.response()
                .setStatusCode(status)
                .putHeader(HttpHeaders.CONTENT_TYPE, "text/plain")
                .end(why + "\n");
    }

    private void onCallerLeft() {
        callerLeft = true;
        if (outgoing != null && !response.ended()) {
            outgoing.reset();
        }
    }

    private void attempt(@Nullable Lease failed) {
        Future<Lease> next = attempts++ < MOST_ATTEMPTS
                ? pool.lease(since, failed, () -> callerLeft)
                : Future.failedFuture("too many attempts");
        next.onSuccess(this::connect).onFailure(none -> giveUp(503, "No instance is there to answer."));
    }

    private void connect(Lease lease) {
        var options = new RequestOptions()
                .setServer(lease.address())
                .setMethod(request.method())
                .setURI(target());
        clients.speaking(requireNonNullElse(lease.protocol(), pool.route().protocol()))
                .request(options)
                .onComplete(opened -> send(lease, opened), cause -> {
                    if (cause instanceof ConnectionPoolTooBusyException) {
                        lease.release();
                        giveUp(503, "Too many requests are under way.");
                    } else {
                        lease.couldNotConnect();
                        attempt(lease);
                    }
                });
    }

    /** A caller may name a host there too, which the instance might believe. */
    private String target() {
        String uri = request.uri();
        return uri.startsWith("/") || uri.equals("*")
                ? uri
                : request.path() + (request.query() == null ? "" : "?" + request.query());
    }

    private void send(Lease lease, HttpClientRequest opened) {
        outgoing = opened;
        // The same failure ends the response, and is dealt with there.
        opened.exceptionHandler(cause -> {});
        opened.response().onComplete(answer -> relay(lease, answer), cause -> onNoAnswer(lease));
        if (callerLeft) {
            opened.reset();
            lease.release();
            return;
        }
        lease.onAbort(() -> opened.connection().close());
        Headers.forward(request, opened.headers());
        if (request.authority() != null) {
            opened.authority(request.authority());
        }
        if (isUpgrade()) {
            opened.putHeader(HttpHeaders.CONNECTION, HttpHeaders.UPGRADE)
                    .putHeader(HttpHeaders.UPGRADE, HttpHeaders.WEBSOCKET)
                    .connect();
        } else if (hasBody) {
            opened.setChunked(!opened.headers().contains(HttpHeaders.CONTENT_LENGTH));
            request.pipe().endOnFailure(false).to(opened).onSuccess(sent -> lease.requestSent());
        } else {
            opened.end();
        }
    }

    /** Any other upgrade, such as to HTTP/2, would let the caller send headers that nobody checks. */
    private boolean isUpgrade() {
        return !hasBody && request.canUpgradeToWebSocket();
    }

    private void onNoAnswer(Lease lease) {
        lease.release();
        if (callerLeft) {
            lease.countAsAbandoned();
            return;
        }
        lease.count(true);
        if (!hasBody && SAFE.contains(request.method()) && repeats++ < MOST_REPEATS) {
            attempt(lease);
        } else {
            giveUp(502, "The instance closed the connection without an answer.");
        }
    }

    private void giveUp(int status, String why) {
        if (!callerLeft) {
            if (hasBody && !request.isEnded()) {
                request.handler(null).resume();
            }
            refuse(request, status, why);
        }
    }

    private void relay(Lease lease, HttpClientResponse answer) {
        lease.count(answer.statusCode() >= 500);
        Headers.backward(answer.headers(), response.headers());
        response.setStatusCode(answer.statusCode());
        if (isUpgrade() && answer.statusCode() == 101) {
            tunnel(lease, answer.netSocket().pause());
            return;
        }
        if (String.valueOf(answer.getHeader(HttpHeaders.CONTENT_TYPE)).startsWith("text/event-stream")) {
            lease.markEndless();
        }
        boolean bodiless =
                request.method().equals(HttpMethod.HEAD) || answer.statusCode() == 204 || answer.statusCode() == 304;
        boolean unmeasured = !bodiless && !response.headers().contains(HttpHeaders.CONTENT_LENGTH);
        // A gRPC call that fails at once has its status among the headers, which must then be the last frame.
        boolean endsByClosing = unmeasured && request.version() == HttpVersion.HTTP_1_0;
        if (endsByClosing) {
            response.putHeader(HttpHeaders.CONNECTION, HttpHeaders.CLOSE);
        } else if (unmeasured && !response.headers().contains("grpc-status")) {
            response.setChunked(true).writeHead();
        }
        answer.pipe().endOnComplete(false).to(response).onComplete(piped -> {
            lease.release();
            if (piped.failed()) {
                answer.request().reset();
                response.reset();
                return;
            }
            if (!answer.trailers().isEmpty()) {
                response.trailers().addAll(answer.trailers());
            }
            Future<Void> ended = response.end();
            if (endsByClosing) {
                ended.onComplete(done -> request.connection().close());
            }
            if (isUpgrade() || (hasBody && !request.isEnded())) {
                abandonRequest(answer.request());
            }
        });
    }

    /** The instance has answered before the request was over, so its connection can serve no other. */
    private void abandonRequest(HttpClientRequest unfinished) {
        if (unfinished.version() == HttpVersion.HTTP_2) {
            unfinished.reset();
        } else {
            unfinished.connection().close();
        }
        if (hasBody) {
            request.handler(null).resume();
        }
    }

    private void tunnel(Lease lease, NetSocket instance) {
        outgoing = null;
        lease.markEndless();
        lease.onAbort(instance::close);
        response.putHeader(HttpHeaders.CONNECTION, HttpHeaders.UPGRADE)
                .putHeader(HttpHeaders.UPGRADE, HttpHeaders.WEBSOCKET);
        request.toNetSocket()
                .compose(caller -> Future.join(caller.pipeTo(instance), instance.pipeTo(caller)))
                .onComplete(over -> {
                    instance.close();
                    lease.release();
                });
    }
}
