package dev.slipway.gateway.body;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.gateway.http.ApiException;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.function.IntConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;

/** Gives a route, once, the body that {@link BodyGate} has received for it: as it was sent, under any content type. */
public final class Bodies {

    /** The bound for a body that is not a plan or a part of one. Every thread of the web server can hold that much. */
    public static final int SMALL = 64 << 10;

    static final String SINK = BodySink.class.getName();

    private static final Logger log = LoggerFactory.getLogger(Bodies.class);

    private Bodies() {}

    public static byte[] read(HttpServletRequest request) {
        return read(request, size -> {});
    }

    /** @param makeRoom is first told the size, if that is more than {@link #SMALL} */
    public static byte[] read(HttpServletRequest request, IntConsumer makeRoom) {
        if (!isPresent(request)) {
            return new byte[0];
        }
        try (BufferedBody body = sink(request, BufferedBody.class)) {
            if (body.size() > SMALL) {
                makeRoom.accept(body.size());
            }
            return body.bytes();
        } catch (IOException e) {
            throw cannotStore(e);
        }
    }

    /** For a route that takes no body, where one would be a misunderstanding. An empty JSON object counts as none. */
    public static byte[] none(HttpServletRequest request) {
        String text = new String(read(request), UTF_8).replaceAll("\\s", "");
        if (!text.isEmpty() && !text.equals("{}")) {
            throw new ApiException(HttpStatus.BAD_REQUEST, "This route takes no body.");
        }
        return new byte[0];
    }

    /** What a {@link BodyRoute} has opened, now with the whole body in it. */
    public static <T extends BodySink> T sink(HttpServletRequest request, Class<T> type) {
        return type.cast(request.getAttribute(SINK));
    }

    public static ApiException cannotStore(IOException failure) {
        log.error("Could not store a body", failure);
        // The message of a refusal is nothing but the path.
        String cause =
                failure instanceof AccessDeniedException ? "it may not write to its folder" : failure.getMessage();
        return new ApiException(HttpStatus.INSUFFICIENT_STORAGE, "The gateway could not store the body: " + cause);
    }

    static boolean isPresent(HttpServletRequest request) {
        return request.getContentLengthLong() > 0
                || request.getHeader(HttpHeaders.TRANSFER_ENCODING) != null
                || (request.getContentLengthLong() < 0 && request.getProtocol().startsWith("HTTP/2"));
    }
}
