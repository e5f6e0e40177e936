package dev.slipway.system.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Base64;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What {@code https_proxy} names: it asks for a login, and alone knows that one host's name stands for loopback. */
final class ForwardProxy implements AutoCloseable {

    static final String HOST = "deploy.test";

    private static final String LOGIN = "user:pass";

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final ServerSocket door = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    private final AtomicInteger tunnels = new AtomicInteger();

    ForwardProxy() throws IOException {
        threads.submit(() -> {
            while (true) {
                Socket client = door.accept();
                threads.submit(() -> tunnel(client));
            }
        });
    }

    String url() {
        return "http://" + LOGIN + "@127.0.0.1:" + door.getLocalPort();
    }

    int tunnels() {
        return tunnels.get();
    }

    @Override
    public void close() throws IOException {
        door.close();
        threads.shutdownNow();
    }

    private Void tunnel(Socket client) throws IOException {
        try (client) {
            var head = new StringBuilder();
            while (head.indexOf("\r\n\r\n") < 0 && head.length() < 8192) {
                head.append((char) client.getInputStream().read());
            }
            Matcher target = Pattern.compile("CONNECT " + HOST + ":(\\d+) ").matcher(head);
            if (!target.lookingAt() || head.indexOf(Base64.getEncoder().encodeToString(LOGIN.getBytes(UTF_8))) < 0) {
                client.getOutputStream().write("HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n".getBytes(UTF_8));
                return null;
            }
            try (var server = new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(target.group(1)))) {
                tunnels.incrementAndGet();
                client.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(UTF_8));
                threads.submit(() -> {
                    try (client) {
                        return server.getInputStream().transferTo(client.getOutputStream());
                    }
                });
                client.getInputStream().transferTo(server.getOutputStream());
                return null;
            }
        }
    }
}
