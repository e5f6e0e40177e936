package dev.slipway.node.transfer;

import dev.slipway.origin.Answer;
import dev.slipway.origin.Range;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.HttpStatus;
import org.apache.hc.core5.http.io.HttpRequestHandler;
import org.apache.hc.core5.http.io.entity.AbstractHttpEntity;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/**
 * Answers other nodes from the cache. Of an artifact that is still arriving, a range gets the first stretch of it that
 * is here, which need not be at its start. The asker verifies what it gets, so nothing has to be verified here.
 *
 * <p>An asker that shows receipts gets only what came here for one of them. Nodes are trusted to show them.
 */
final class PeerRequests implements HttpRequestHandler {

    private static final Pattern RANGE = Pattern.compile("bytes=(\\d{1,18})-(\\d{1,18})?");

    private static final Pattern TARGET = Pattern.compile(Pattern.quote(PeerServer.BLOBS)
            + "(?<sha256>[0-9a-f]{64})(\\?receipts=(?<receipts>[0-9a-f,]+)&wait=(?<wait>true|false))?");

    /** Well below the time after which the asker takes a connection for silent. */
    private static final Duration LONGEST_WAIT = Duration.ofMillis(500);

    /** Bytes that trickle in are passed on in batches, not in one answer for each packet. */
    private static final Duration BATCH_TIME = Duration.ofMillis(100);

    private static final long BATCH_SIZE = 1 << 20;
    private static final Duration LOOK_INTERVAL = Duration.ofMillis(25);

    private final Cache cache;
    private final Membership.PeerDoor door;

    PeerRequests(Cache cache, Membership.PeerDoor door) {
        this.cache = cache;
        this.door = door;
    }

    /** @param wait whether the asker waits for an artifact that is still to come */
    static String query(Access access, boolean wait) {
        return access.isAny() ? "" : "?receipts=" + String.join(",", access.receipts()) + "&wait=" + wait;
    }

    static String etagOf(String sha256) {
        return "\"sha256:" + sha256 + "\"";
    }

    @Override
    public void handle(ClassicHttpRequest request, ClassicHttpResponse response, HttpContext context)
            throws IOException {
        Matcher target = TARGET.matcher(request.getPath());
        if (!request.getMethod().equals("GET")) {
            response.setCode(HttpStatus.SC_METHOD_NOT_ALLOWED);
            response.setHeader(HttpHeaders.ALLOW, "GET");
        } else if (!target.matches()) {
            response.setCode(HttpStatus.SC_NOT_FOUND);
        } else {
            Optional<Access> access = admit(target, request, context);
            if (access.isPresent()) {
                answer(target, access.get(), request, response);
            } else {
                response.setCode(HttpStatus.SC_UNAUTHORIZED);
                response.setHeader(HttpHeaders.WWW_AUTHENTICATE, "Bearer");
                response.setHeader(HttpHeaders.CONNECTION, "close");
            }
        }
    }

    private Optional<Access> admit(Matcher target, ClassicHttpRequest request, HttpContext context)
            throws InterruptedIOException {
        String receipts = target.group("receipts");
        try {
            return door.admit(
                    request,
                    context,
                    target.group("sha256"),
                    receipts == null ? Access.ANY : new Access(List.of(receipts.split(",", -1))));
        } catch (InterruptedException e) {
            throw stopping();
        }
    }

    static InterruptedIOException stopping() {
        Thread.currentThread().interrupt();
        return new InterruptedIOException("the peer server stops");
    }

    private void answer(Matcher target, Access access, ClassicHttpRequest request, ClassicHttpResponse response)
            throws IOException {
        String sha256 = target.group("sha256");

        boolean whole = cache.contains(sha256, access);
        if (whole && header(request, HttpHeaders.IF_NONE_MATCH).equals(etagOf(sha256))) {
            response.setCode(HttpStatus.SC_NOT_MODIFIED);
        } else if (cache.isRecompressed(sha256) || (!whole && "false".equals(target.group("wait")))) {
            response.setCode(HttpStatus.SC_FORBIDDEN);
        } else {
            serve(sha256, access, rangeOf(request), response);
        }
    }

    /** For a file that is no artifact. */
    static void serve(Path file, ClassicHttpRequest request, ClassicHttpResponse response) throws IOException {
        response.setCode(HttpStatus.SC_OK);
        answer(new Cache.Stock(FileChannel.open(file), null), rangeOf(request), false, response);
    }

    private void serve(String sha256, Access access, @Nullable Range asked, ClassicHttpResponse response)
            throws IOException {
        long began = System.nanoTime();
        while (true) {
            Duration waited = Duration.ofNanos(System.nanoTime() - began);
            Optional<Cache.Stock> stock = cache.read(sha256, access);
            if (stock.isPresent()) {
                if (answer(stock.get(), asked, waited.compareTo(BATCH_TIME) < 0, response)) {
                    return;
                }
                stock.get().file().close();
            }
            if (waited.compareTo(LONGEST_WAIT) >= 0) {
                if (stock.isPresent() || cache.isHeld(sha256)) {
                    response.setCode(HttpStatus.SC_SERVICE_UNAVAILABLE);
                    response.setHeader(Answer.NotYet.HEADER, cache.arrivedBytes(sha256));
                } else {
                    response.setCode(HttpStatus.SC_NOT_FOUND);
                }
                return;
            }
            pause();
        }
    }

    /** True if it has answered, and then the file is the response's to close. */
    private static boolean answer(
            Cache.Stock stock, @Nullable Range asked, boolean batching, ClassicHttpResponse response)
            throws IOException {
        Part part = stock.part();
        Long total = part == null ? Long.valueOf(stock.file().size()) : part.total();
        if (asked == null) {
            if (part == null) {
                response.setEntity(
                        new Slice(stock.file(), new Range(0, stock.file().size())));
            }
            return part == null;
        }
        if (total != null && asked.start() >= total) {
            stock.file().close();
            response.setCode(HttpStatus.SC_REQUESTED_RANGE_NOT_SATISFIABLE);
            response.setHeader(HttpHeaders.CONTENT_RANGE, "bytes */" + total);
            return true;
        }
        Range window = total == null ? asked : asked.first(total - asked.start());
        Optional<Range> here = part == null ? Optional.of(window) : part.firstWithin(window);
        if (here.isEmpty() || (batching && here.get().length() < Math.min(BATCH_SIZE, window.length()))) {
            return false;
        }
        Range range = here.get();
        response.setCode(HttpStatus.SC_PARTIAL_CONTENT);
        response.setHeader(
                HttpHeaders.CONTENT_RANGE,
                "bytes " + range.start() + "-" + (range.end() - 1) + "/" + (total == null ? "*" : total));
        response.setEntity(new Slice(stock.file(), range));
        return true;
    }

    private static @Nullable Range rangeOf(ClassicHttpRequest request) {
        Matcher range = RANGE.matcher(header(request, HttpHeaders.RANGE));
        if (!range.matches()) {
            return null;
        }
        long start = Long.parseLong(range.group(1));
        long end = range.group(2) == null ? Long.MAX_VALUE : Long.parseLong(range.group(2)) + 1;
        return start < end ? new Range(start, end) : null;
    }

    private static String header(ClassicHttpRequest request, String name) {
        Header header = request.getFirstHeader(name);
        return header == null || header.getValue() == null ? "" : header.getValue();
    }

    private static void pause() throws InterruptedIOException {
        try {
            Thread.sleep(LOOK_INTERVAL.toMillis());
        } catch (InterruptedException e) {
            throw stopping();
        }
    }

    /** A stretch of an open file as a response's body. The server closes it with the response. */
    private static final class Slice extends AbstractHttpEntity {

        private final FileChannel file;
        private final Range range;

        Slice(FileChannel file, Range range) {
            super(ContentType.APPLICATION_OCTET_STREAM, null);
            this.file = file;
            this.range = range;
        }

        @Override
        public long getContentLength() {
            return range.length();
        }

        @Override
        public InputStream getContent() throws IOException {
            return BoundedInputStream.builder()
                    .setInputStream(Channels.newInputStream(file.position(range.start())))
                    .setMaxCount(range.length())
                    .get();
        }

        @Override
        public void writeTo(OutputStream out) throws IOException {
            try (InputStream content = getContent()) {
                IOUtils.copy(content, out, 128 * 1024);
            }
        }

        @Override
        public boolean isStreaming() {
            return false;
        }

        @Override
        public void close() throws IOException {
            file.close();
        }
    }
}
