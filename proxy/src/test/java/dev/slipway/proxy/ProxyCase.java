package dev.slipway.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.net.Socket;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A proxy, and real servers to put behind it. */
@Timeout(120)
abstract class ProxyCase {
    final Vertx vertx = Vertx.vertx();
    final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    @TempDir
    Path folder;

    RunningProxy proxy;

    @BeforeEach
    void start() throws IOException {
        proxy = new RunningProxy(folder.resolve("proxy"));
    }

    @AfterEach
    void stop() {
        proxy.close();
        vertx.close().await();
    }

    HttpServer app(Handler<HttpServerRequest> handler) {
        return vertx.createHttpServer()
                .requestHandler(handler)
                .listen(0, "127.0.0.1")
                .await();
    }

    int saying(String text) {
        return app(request -> request.response().end(text)).actualPort();
    }

    HttpResponse<String> get(String path) {
        return send(HttpRequest.newBuilder(proxy.uri(path))).join();
    }

    CompletableFuture<HttpResponse<String>> send(HttpRequest.Builder request) {
        return client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    /** Sends these bytes, and reads until the proxy closes. */
    String raw(int port, String request) throws IOException {
        try (var socket = new Socket(proxy.host, port)) {
            socket.getOutputStream().write(request.getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }
}
