package dev.slipway.node;

import com.sun.net.httpserver.HttpServer;
import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.PinState;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Serves artifacts on loopback. */
public final class Hub implements AutoCloseable {

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server;

    public Hub() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setExecutor(threads);
        server.start();
    }

    public Artifact serve(String fileName, byte[] content) {
        return serve(fileName, content, new CountDownLatch(0));
    }

    /** Sends the first byte, and the rest once the gate opens. */
    public Artifact serve(String fileName, byte[] content, CountDownLatch gate) {
        String path = "/" + UUID.randomUUID() + "/" + fileName;
        server.createContext(path, exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(200, content.length);
                exchange.getResponseBody().write(content, 0, 1);
                exchange.getResponseBody().flush();
                gate.await();
                exchange.getResponseBody().write(content, 1, content.length - 1);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
        String url = "http://127.0.0.1:" + server.getAddress().getPort() + path + "?signature=private";
        return new Artifact(
                new Source(SourceKind.URL, url, null, List.of(), fileName, null, null, PinState.CONFIRMED, null),
                null,
                0,
                null,
                null);
    }

    public Artifact sampleApp() throws IOException {
        String name = SampleApp.class.getName().replace('.', '/') + ".class";
        try (InputStream code = SampleApp.class.getResourceAsStream("/" + name)) {
            String manifest = "Manifest-Version: 1.0\nMain-Class: " + SampleApp.class.getName() + "\n";
            return serve("app.jar", zip(Map.of("META-INF/MANIFEST.MF", bytes(manifest), name, code.readAllBytes())));
        }
    }

    public static byte[] zip(Map<String, byte[]> files) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var zip = new ZipOutputStream(bytes)) {
            for (Map.Entry<String, byte[]> file : new TreeMap<>(files).entrySet()) {
                zip.putNextEntry(new ZipEntry(file.getKey()));
                zip.write(file.getValue());
            }
        }
        return bytes.toByteArray();
    }

    public static byte[] bytes(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
