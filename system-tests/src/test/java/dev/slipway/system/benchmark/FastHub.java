package dev.slipway.system.benchmark;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetSocketAddress;
import java.nio.channels.FileChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Serves one file on loopback with sendfile, as a production server does, so that the client is what is measured. */
final class FastHub implements AutoCloseable {

    private static final Pattern RANGE = Pattern.compile("(?i)Range: bytes=(\\d+)-(\\d+)");

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final ServerSocketChannel listener;
    private final Path file;

    FastHub(Path file) throws IOException {
        this.file = file;
        this.listener = ServerSocketChannel.open().bind(new InetSocketAddress("127.0.0.1", 0));
        threads.submit(() -> {
            while (listener.isOpen()) {
                SocketChannel client = listener.accept();
                threads.submit(() -> converse(client));
            }
            return null;
        });
    }

    String url() {
        return "http://127.0.0.1:" + listener.socket().getLocalPort() + "/" + file.getFileName();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }

    private Void converse(SocketChannel client) throws IOException {
        try (client;
                FileChannel content = FileChannel.open(file)) {
            var lines = new BufferedReader(new InputStreamReader(client.socket().getInputStream(), ISO_8859_1));
            var request = new StringBuilder();
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                request.append(line).append('\n');
                if (line.isEmpty()) {
                    answer(RANGE.matcher(request), content, client);
                    request.setLength(0);
                }
            }
        }
        return null;
    }

    private static void answer(Matcher range, FileChannel content, SocketChannel client) throws IOException {
        long position = 0;
        long end = content.size();
        String head = "HTTP/1.1 200 OK";
        if (range.find()) {
            position = Long.parseLong(range.group(1));
            end = Math.min(end, Long.parseLong(range.group(2)) + 1);
            head = "HTTP/1.1 206 Partial Content\r\nContent-Range: bytes " + position + "-" + (end - 1) + "/"
                    + content.size();
        }
        client.write(ISO_8859_1.encode(head + "\r\nContent-Length: " + (end - position) + "\r\n\r\n"));
        while (position < end) {
            position += content.transferTo(position, end - position, client);
        }
    }
}
