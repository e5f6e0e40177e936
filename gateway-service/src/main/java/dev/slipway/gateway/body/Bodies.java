package dev.slipway.gateway.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.http.HttpServletRequest;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import org.springframework.http.HttpStatus;

/** Reads a body as it was sent, under any content type. */
public final class Bodies {

    /** The bound for a body that is not a plan or a part of one. */
    public static final int SMALL = 64 << 10;

    /** A sender that trickles would otherwise keep its thread for as long as it liked. */
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private Bodies() {}

    /** For at most {@link #SMALL} bytes, which every thread of the web server can hold at once. */
    public static byte[] read(HttpServletRequest request, int maxBytes) {
        return read(request, maxBytes, () -> {});
    }

    /** @param makeRoom run once, when the body turns out to be more than {@link #SMALL} */
    public static byte[] read(HttpServletRequest request, int maxBytes, Runnable makeRoom) {
        if (request.getContentLengthLong() > maxBytes) {
            throw ApiException.tooLarge("body", maxBytes);
        }
        long started = System.nanoTime();
        var body = new ByteArrayOutputStream();
        byte[] piece = new byte[8 << 10];
        try {
            InputStream in = request.getInputStream();
            for (int count = in.read(piece); count >= 0; count = in.read(piece)) {
                if (body.size() + count > maxBytes) {
                    throw ApiException.tooLarge("body", maxBytes);
                }
                if (System.nanoTime() - started > PATIENCE.toNanos()) {
                    throw new ApiException(
                            HttpStatus.REQUEST_TIMEOUT, "The body took over " + PATIENCE.toSeconds() + "s to arrive.");
                }
                if (body.size() <= SMALL && body.size() + count > SMALL) {
                    makeRoom.run();
                }
                body.write(piece, 0, count);
            }
            return body.toByteArray();
        } catch (IOException e) {
            throw cutShort();
        }
    }

    /** For a route that takes no body, where one would be a misunderstanding. An empty JSON object counts as none. */
    public static byte[] none(HttpServletRequest request) {
        String text = new String(read(request, SMALL), UTF_8).replaceAll("\\s", "");
        if (!text.isEmpty() && !text.equals("{}")) {
            throw new ApiException(HttpStatus.BAD_REQUEST, "This route takes no body.");
        }
        return new byte[0];
    }

    public static ApiException cutShort() {
        return new ApiException(HttpStatus.BAD_REQUEST, "The body ended before all of it had arrived.");
    }
}
