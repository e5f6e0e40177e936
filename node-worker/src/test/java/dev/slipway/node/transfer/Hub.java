package dev.slipway.node.transfer;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A file server on loopback with one file at every path, and the habits of servers in the wild. */
public final class Hub implements AutoCloseable {

    private static final Pattern RANGE = Pattern.compile("bytes=(\\d+)-(\\d+)");

    public final List<Exchange> requests = new CopyOnWriteArrayList<>();
    final AtomicLong served = new AtomicLong();
    volatile byte[] content;
    volatile boolean ranges = true;
    volatile boolean tagged = true;
    volatile boolean tellsTotal = true;
    volatile String extraHeader = "";

    /** Bytes a second for the answer to a request; 0 is unlimited. */
    volatile ToLongFunction<Exchange> rate = exchange -> 0;

    /** Once this many bytes have been served, all connections wait until it is raised. */
    volatile long pauseAt = Long.MAX_VALUE;

    /** Sees each request first. */
    public volatile Handler handler = exchange -> false;

    private final ServerSocket listener;
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();

    public interface Handler {
        /** True if it has answered. */
        boolean handle(Exchange exchange) throws IOException, InterruptedException;
    }

    public Hub(byte[] content) throws IOException {
        this(content, new ServerSocket(0, 100, InetAddress.getLoopbackAddress()));
    }

    public Hub(byte[] content, ServerSocket listener) {
        this.content = content;
        this.listener = listener;
        inBackground(() -> {
            while (true) {
                Socket socket = listener.accept();
                sockets.add(socket);
                inBackground(() -> converse(socket));
            }
        });
    }

    public int port() {
        return listener.getLocalPort();
    }

    String site() {
        return "http://127.0.0.1:" + port();
    }

    public String url() {
        return site() + "/app.bin";
    }

    int openConnections() {
        return sockets.size();
    }

    /** The bytes served as a multiple of the file's size. */
    double reads() {
        return (double) served.get() / content.length;
    }

    void cutAll() {
        for (Socket socket : sockets) {
            try {
                socket.close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    /** Answers as a plain file server does. */
    boolean serve(Exchange exchange) throws IOException, InterruptedException {
        byte[] data = content;
        String etag = "\"" + data.length + "-" + Arrays.hashCode(Arrays.copyOf(data, 64)) + "\"";
        if (tagged && etag.equals(exchange.header("If-None-Match"))) {
            return exchange.begin(304);
        }
        Matcher range = RANGE.matcher(String.valueOf(exchange.header("Range")));
        boolean partial = ranges && range.matches();
        int start = partial ? Integer.parseInt(range.group(1)) : 0;
        int end = partial ? Math.min(data.length, Integer.parseInt(range.group(2)) + 1) : data.length;
        String total = tellsTotal ? String.valueOf(data.length) : "*";
        if (partial && start >= end) {
            return exchange.reply(416, "Content-Range: bytes */" + total);
        }
        exchange.begin(
                partial ? 206 : 200,
                tagged ? "ETag: " + etag : "",
                partial ? "Content-Range: bytes " + start + "-" + (end - 1) + "/" + total : "",
                "Content-Length: " + (end - start),
                extraHeader);
        return stream(exchange, data, start, end);
    }

    boolean stream(Exchange exchange, byte[] data, int start, int end) throws IOException, InterruptedException {
        long bytesPerSecond = rate.applyAsLong(exchange);
        int step = (int) (bytesPerSecond == 0 ? 16384 : Math.max(1, bytesPerSecond / 50));
        for (int position = start; position < end; position += step) {
            while (served.get() >= pauseAt && !exchange.socket().isClosed()) {
                Thread.sleep(5);
            }
            int count = Math.min(step, end - position);
            exchange.socket().getOutputStream().write(data, position, count);
            served.addAndGet(count);
            if (bytesPerSecond > 0) {
                Thread.sleep(20);
            }
        }
        return true;
    }

    @Override
    public void close() throws IOException {
        listener.close();
        cutAll();
    }

    private void converse(Socket socket) throws IOException, InterruptedException {
        try (socket) {
            socket.setTcpNoDelay(true);
            var in = new BufferedInputStream(socket.getInputStream());
            for (Exchange next = Exchange.read(socket, in); next != null; next = Exchange.read(socket, in)) {
                requests.add(next);
                if (!handler.handle(next)) {
                    serve(next);
                }
            }
        } finally {
            sockets.remove(socket);
        }
    }

    /** Runs until it ends or its socket is closed, which clients do on purpose. */
    public static void inBackground(SocketWork work) {
        var thread = new Thread(() -> {
            try {
                work.run();
            } catch (IOException | InterruptedException closed) {
                Thread.currentThread().interrupt();
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    public interface SocketWork {
        void run() throws IOException, InterruptedException;
    }
}
