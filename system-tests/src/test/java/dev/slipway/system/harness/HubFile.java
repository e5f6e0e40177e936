package dev.slipway.system.harness;

import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One file of a {@link Hub}: how it misbehaves, which may be changed at any time, and what it has seen. */
public final class HubFile {

    private static final Pattern RANGE = Pattern.compile("bytes=(\\d+)-(\\d*)");
    private static final int LARGEST_WRITE = 32 * Builds.KIB;
    private static final int WRITES_A_SECOND = 25;
    private static final long NEVER = Long.MAX_VALUE;

    private final String url;
    private final byte[] content;
    private final String sha256;

    private volatile long bytesPerSecond = NEVER;
    private volatile boolean ranges = true;

    // Guarded by this.
    private long silentAfter = NEVER;
    private long cutAfter = NEVER;
    private long served;
    private int cuts;
    private int connections;
    private int mostConnections;

    HubFile(String url, byte[] content) {
        this.url = url;
        this.content = content;
        sha256 = HexFormat.of()
                .formatHex(
                        Unchecked.get(() -> MessageDigest.getInstance("SHA-256").digest(content)));
    }

    public String url() {
        return url;
    }

    public String sha256() {
        return sha256;
    }

    public byte[] content() {
        return content;
    }

    public int size() {
        return content.length;
    }

    /** As a plan names it. */
    public Map<String, Object> artifact() {
        return Map.of("url", url, "sha256", sha256);
    }

    /** The limit is for each connection. */
    public HubFile throttledTo(long limit) {
        bytesPerSecond = limit;
        return this;
    }

    public HubFile withoutRanges() {
        ranges = false;
        return this;
    }

    /** Sends headers, and then nothing. */
    public HubFile silent() {
        return silentAfter(0);
    }

    /** Holds every connection still once this much has been served in all, until {@link #resume}. */
    public synchronized HubFile silentAfter(long bytes) {
        silentAfter = bytes;
        return this;
    }

    public synchronized void resume() {
        silentAfter = NEVER;
        notifyAll();
    }

    /** Drops every open connection, once, when this much has been served in all. */
    public synchronized HubFile cutAfter(long bytes) {
        cutAfter = bytes;
        return this;
    }

    public synchronized long served() {
        return served;
    }

    /** 1 for a file that went out exactly once. */
    public double timesServed() {
        return (double) served() / content.length;
    }

    public void awaitServed(long bytes) {
        Patience.await(bytes + " bytes of " + url + " are served").until(() -> served() >= bytes);
    }

    public synchronized int cuts() {
        return cuts;
    }

    /** A client that has left is noticed at the next write. */
    public synchronized int connections() {
        return connections;
    }

    public synchronized int mostConnections() {
        return mostConnections;
    }

    void answer(HttpExchange exchange) throws IOException {
        int cutsBefore = opened();
        try {
            String etag = '"' + sha256 + '"';
            exchange.getResponseHeaders().set("ETag", etag);
            Matcher range = RANGE.matcher(exchange.getRequestHeaders()
                    .getOrDefault("Range", List.of(""))
                    .get(0));
            String condition = exchange.getRequestHeaders().getFirst("If-Range");
            if (exchange.getRequestMethod().equals("HEAD")) {
                exchange.getResponseHeaders().set("Accept-Ranges", ranges ? "bytes" : "none");
                exchange.getResponseHeaders().set("Content-Length", Integer.toString(content.length));
                exchange.sendResponseHeaders(200, -1);
            } else if (ranges && range.matches() && (condition == null || condition.equals(etag))) {
                sendRange(exchange, range, cutsBefore);
            } else {
                send(exchange, 200, 0, content.length, cutsBefore);
            }
            // Not on a failure: an exception that leaves the handler is what makes the server drop the connection.
            exchange.close();
        } catch (InterruptedException e) {
            throw new InterruptedIOException("the hub is closing");
        } finally {
            closed();
        }
    }

    private void sendRange(HttpExchange exchange, Matcher range, int cutsBefore)
            throws IOException, InterruptedException {
        long from = Long.parseLong(range.group(1));
        long last = Math.min(content.length - 1L, range.group(2).isEmpty() ? NEVER : Long.parseLong(range.group(2)));
        if (from > last) {
            exchange.getResponseHeaders().set("Content-Range", "bytes */" + content.length);
            exchange.sendResponseHeaders(416, -1);
        } else {
            exchange.getResponseHeaders().set("Content-Range", "bytes %d-%d/%d".formatted(from, last, content.length));
            send(exchange, 206, (int) from, (int) last + 1, cutsBefore);
        }
    }

    private void send(HttpExchange exchange, int status, int from, int to, int cutsBefore)
            throws IOException, InterruptedException {
        exchange.sendResponseHeaders(status, to - from);
        exchange.getResponseBody().flush();
        int position = from;
        while (position < to) {
            int length = (int) Math.min(to - position, Math.min(LARGEST_WRITE, 1 + bytesPerSecond / WRITES_A_SECOND));
            admit(length, cutsBefore);
            exchange.getResponseBody().write(content, position, length);
            exchange.getResponseBody().flush();
            position += length;
            TimeUnit.NANOSECONDS.sleep(TimeUnit.SECONDS.toNanos(length) / bytesPerSecond);
        }
    }

    private synchronized void admit(int length, int cutsBefore) throws IOException, InterruptedException {
        while (served >= silentAfter) {
            wait();
        }
        if (served >= cutAfter) {
            cutAfter = NEVER;
            cuts++;
        }
        if (cuts != cutsBefore) {
            throw new IOException("the link is cut");
        }
        served += length;
    }

    private synchronized int opened() {
        mostConnections = Math.max(mostConnections, ++connections);
        return cuts;
    }

    private synchronized void closed() {
        connections--;
    }
}
