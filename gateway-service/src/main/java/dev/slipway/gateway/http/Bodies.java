package dev.slipway.gateway.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import org.springframework.http.HttpStatus;

/** Reads a body as it was sent, under any content type. */
public final class Bodies {

    /** The bound for a body that is not a plan or a part of one. */
    public static final int SMALL = 64 << 10;

    private Bodies() {}

    public static byte[] read(HttpServletRequest request, int maxBytes) {
        if (request.getContentLengthLong() > maxBytes) {
            throw ApiException.tooLarge("body", maxBytes);
        }
        try {
            byte[] body = request.getInputStream().readNBytes(maxBytes + 1);
            if (body.length > maxBytes) {
                throw ApiException.tooLarge("body", maxBytes);
            }
            return body;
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
