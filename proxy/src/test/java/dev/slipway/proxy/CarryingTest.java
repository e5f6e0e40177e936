package dev.slipway.proxy;

import static dev.slipway.proxy.RunningProxy.STABLE;
import static dev.slipway.proxy.RunningProxy.route;
import static dev.slipway.proxy.RunningProxy.target;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.slipway.proxy.api.Orders.Protocol;
import io.vertx.core.http.HttpClientAgent;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.http.WebSocket;
import io.vertx.core.http.WebSocketClient;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What crosses the proxy, and in which shape. */
class CarryingTest extends ProxyCase {
    @Test
    void aCallerCannotSayWhoItIs() throws IOException {
        int port = app(request ->
                        request.response().end(request.headers().toString().toLowerCase(Locale.ROOT)))
                .actualPort();
        proxy.serve(route(Protocol.HTTP, target(1, port, 1)));

        String seen = raw(
                STABLE,
                "GET / HTTP/1.1\r\nHost: shop.example\r\nX-Forwarded-For: 6.6.6.6\r\nX_Forwarded_For: 6.6.6.6\r\nForwarded: for=6.6.6.6\r\n"
                        + "X-Real-IP: 6.6.6.6\r\nX-Forwarded-Proto: https\r\nSecret: hop\r\nConnection: close, x-forwarded-for, secret\r\nConnection: close\r\n\r\n");

        assertThat(seen)
                .contains("x-forwarded-for=127.0.0.1", "x-forwarded-proto=http\n", "host=shop.example")
                .doesNotContain("6.6.6.6", "secret");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void largeBodiesPassUnharmedBothWays(boolean measured) throws Exception {
        int port = app(request -> request.pipeTo(request.response().setChunked(true)))
                .actualPort();
        proxy.serve(route(Protocol.HTTP, target(1, port, 1)));
        byte[] body = new byte[600_000];
        new Random(1).nextBytes(body);
        var publisher = measured
                ? HttpRequest.BodyPublishers.ofByteArray(body)
                : HttpRequest.BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(body));

        var answer = client.send(
                HttpRequest.newBuilder(proxy.uri("/"))
                        .expectContinue(true)
                        .POST(publisher)
                        .build(),
                HttpResponse.BodyHandlers.ofByteArray());

        assertThat(answer.body()).isEqualTo(body);
    }

    @Test
    void answersWithoutABodyAndCallersOfHttpOneEnd() throws IOException {
        int port = app(request -> {
                    switch (request.path()) {
                        case "/none" -> request.response().setStatusCode(204).end();
                        case "/head" ->
                            request.response().putHeader("Content-Length", "5").end();
                        default -> request.response().setChunked(true).end("unmeasured");
                    }
                })
                .actualPort();
        proxy.serve(route(Protocol.HTTP, target(1, port, 1)));

        assertThat(get("/none").statusCode()).isEqualTo(204);
        assertThat(send(HttpRequest.newBuilder(proxy.uri("/head")).method("HEAD", HttpRequest.BodyPublishers.noBody()))
                        .join()
                        .headers()
                        .firstValue("content-length"))
                .contains("5");
        assertThat(raw(STABLE, "GET /old HTTP/1.0\r\nConnection: keep-alive\r\n\r\n"))
                .endsWith("\r\n\r\nunmeasured");
    }

    @Test
    void anAnswerThatBreaksOffIsNotPassedOffAsWhole() throws IOException {
        int port = app(request -> request.response()
                        .setChunked(true)
                        .write("half")
                        .onComplete(sent -> request.connection().close()))
                .actualPort();
        proxy.serve(route(Protocol.HTTP, target(1, port, 1)));

        assertThatThrownBy(() -> get("/")).hasCauseInstanceOf(IOException.class);
    }

    @Test
    void anEventStreamArrivesAsItIsWrittenAndEndsWhenItsReaderLeaves() throws Exception {
        var stream = new CompletableFuture<HttpServerResponse>();
        int port = app(request -> {
                    request.response()
                            .setChunked(true)
                            .putHeader("Content-Type", "text/event-stream")
                            .writeHead();
                    stream.complete(request.response());
                })
                .actualPort();
        proxy.serve(route(Protocol.HTTP, target(1, port, 1)));

        var answer =
                client.send(HttpRequest.newBuilder(proxy.uri("/")).build(), HttpResponse.BodyHandlers.ofInputStream());
        stream.join().write("data: 1\n");
        assertThat(new String(answer.body().readNBytes(8), UTF_8)).isEqualTo("data: 1\n");
        answer.body().close();

        await().until(stream.join()::closed);
    }

    @Test
    void aWebSocketKeepsItsInstanceInUseUntilItCloses() throws IOException {
        int port = vertx.createHttpServer()
                .webSocketHandler(socket -> socket.textMessageHandler(text -> socket.writeTextMessage("echo " + text)))
                .listen(0, "127.0.0.1")
                .await()
                .actualPort();
        proxy.serve(route(Protocol.HTTP, target(1, port, 1)));
        WebSocketClient sockets = vertx.createWebSocketClient();
        WebSocket socket = sockets.connect(STABLE, proxy.host, "/").await();
        var heard = new CompletableFuture<String>();
        socket.textMessageHandler(heard::complete);

        proxy.serve(route(Protocol.HTTP, target(2, saying("new"), 1)));
        socket.writeTextMessage("still here");

        assertThat(heard.join()).isEqualTo("echo still here");
        assertThat(proxy.state().draining()).isEqualTo(Map.of("shop", List.of(1L)));
        sockets.close().await();
        await().until(() -> proxy.state().draining().isEmpty());
    }

    @Test
    void aRefusedWebSocketGetsTheInstancesAnswer() throws IOException {
        proxy.serve(route(
                Protocol.HTTP,
                target(
                        1,
                        app(request -> request.response().setStatusCode(403).end("no"))
                                .actualPort(),
                        1)));
        WebSocketClient sockets = vertx.createWebSocketClient();

        assertThatThrownBy(() -> sockets.connect(STABLE, proxy.host, "/").await())
                .hasMessageContaining("403");
        assertThat(get("/").statusCode()).isEqualTo(403);
    }

    @ParameterizedTest
    @EnumSource(names = {"HTTP", "H2C"})
    void http2IsCarriedWithItsTrailers(Protocol protocol) throws IOException {
        int port = app(request -> request.body()
                        .onSuccess(body -> request.response()
                                .setChunked(true)
                                .putTrailer("grpc-status", "0")
                                .end(request.version() + " " + body + " " + request.getHeader("cookie") + " "
                                        + request.getHeader("te"))))
                .actualPort();
        proxy.serve(route(protocol, target(1, port, 1)));
        HttpClientAgent h2 = vertx.createHttpClient(
                new HttpClientOptions().setProtocolVersion(HttpVersion.HTTP_2).setHttp2ClearTextUpgrade(false));

        String answer = h2.request(HttpMethod.POST, STABLE, proxy.host, "/")
                .compose(request -> request.setChunked(true)
                        .putHeader("te", "trailers")
                        .putHeader("cookie", List.<String>of("a=1", "b=2"))
                        .send("ping")
                        .compose(response ->
                                response.body().map(body -> body + " " + response.getTrailer("grpc-status"))))
                .await();

        assertThat(answer).isEqualTo((protocol == Protocol.H2C ? "HTTP_2" : "HTTP_1_1") + " ping a=1; b=2 trailers 0");
    }

    @Test
    void plainTcpLetsTheServerSpeakFirstAndAnswerACallerThatHasFinished() throws Exception {
        try (var server = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
            CompletableFuture.runAsync(() -> countBytes(server));
            proxy.serve(route(Protocol.TCP, target(1, server.getLocalPort(), 1)));
            try (var socket = new Socket(proxy.host, STABLE)) {
                assertThat(socket.getInputStream().read()).isEqualTo('>');
                socket.getOutputStream().write(new byte[5_000_000]);
                socket.shutdownOutput();

                assertThat(socket.getInputStream()).hasContent("5000000");
            }
            proxy.serve(route(Protocol.TCP));
            await().until(() -> proxy.state().draining().isEmpty());
        }
    }

    private static void countBytes(ServerSocket server) {
        while (!server.isClosed()) {
            try (Socket socket = server.accept()) {
                socket.getOutputStream().write('>');
                socket.getOutputStream()
                        .write(Long.toString(socket.getInputStream().transferTo(OutputStream.nullOutputStream()))
                                .getBytes(UTF_8));
            } catch (IOException probe) {
                // The proxy's first connection says nothing, and is closed at once.
            }
        }
    }
}
