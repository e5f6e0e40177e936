package dev.slipway.node;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** A web app that answers with its pid, or with 503 while a file named {@code sick} is in its folder, and once for one named {@code hiccup}. */
public final class SampleApp {

    private SampleApp() {}

    public static void main(String[] args) throws IOException {
        var address =
                new InetSocketAddress(System.getenv("SLIPWAY_HOST"), Integer.parseInt(System.getenv("PORT_HTTP")));
        HttpServer server = HttpServer.create(address, 0);
        server.createContext("/", exchange -> {
            byte[] body = Long.toString(ProcessHandle.current().pid()).getBytes(StandardCharsets.UTF_8);
            exchange.sendResponseHeaders(
                    Files.exists(Path.of("sick")) || Files.deleteIfExists(Path.of("hiccup")) ? 503 : 200, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        System.out.println("ready");
        server.start();
    }
}
