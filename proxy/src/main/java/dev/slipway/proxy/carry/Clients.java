package dev.slipway.proxy.carry;

import dev.slipway.proxy.api.Orders;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.http.PoolOptions;

/** The pooled connections to instances. */
public record Clients(HttpClient http, HttpClient h2c) {
    public static final int CONNECT_TIMEOUT_MILLIS = 2000;

    static final int MOST_HEADER_BYTES = 64 << 10;

    /** For one instance. Each event stream takes one. */
    private static final int MOST_CONNECTIONS = 8192;

    public static Clients of(Vertx vertx) {
        var pool = new PoolOptions()
                .setHttp1MaxSize(MOST_CONNECTIONS)
                .setHttp2MaxSize(64)
                .setMaxWaitQueueSize(MOST_CONNECTIONS)
                .setCleanerPeriod(500);
        return new Clients(
                vertx.createHttpClient(options(), pool),
                vertx.createHttpClient(
                        options().setProtocolVersion(HttpVersion.HTTP_2).setHttp2ClearTextUpgrade(false), pool));
    }

    /** Some servers close an idle connection after two seconds, and a POST that crosses their close cannot be sent again. */
    private static HttpClientOptions options() {
        return new HttpClientOptions()
                .setConnectTimeout(CONNECT_TIMEOUT_MILLIS)
                .setKeepAliveTimeout(1)
                .setMaxHeaderSize(MOST_HEADER_BYTES)
                .setMaxChunkSize(64 << 10);
    }

    HttpClient speaking(Orders.Protocol protocol) {
        return protocol == Orders.Protocol.H2C ? h2c : http;
    }
}
