package dev.slipway.gateway.body;

import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.Problems;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpStatus;

/**
 * Copies one body to its sink with non-blocking reads, and dispatches the request again when it is whole or refused. The
 * container makes its calls one at a time.
 */
final class BodyReader implements ReadListener, AsyncListener {

    private static final Logger log = LoggerFactory.getLogger(BodyReader.class);
    private static final String REFUSAL = BodyReader.class.getName();

    private final HttpServletRequest request;
    private final HttpServletResponse response;
    private final BodySink sink;
    private final Problems problems;
    private final ServletInputStream in;
    private final AsyncContext exchange;
    private boolean reading = true;

    BodyReader(HttpServletRequest request, HttpServletResponse response, BodySink sink, Problems problems)
            throws IOException {
        this.request = request;
        this.response = response;
        this.sink = sink;
        this.problems = problems;
        in = request.getInputStream();
        exchange = request.startAsync();
    }

    /** For the second dispatch, which is where a refusal is answered. */
    static void throwRefusalOf(HttpServletRequest request) {
        if (request.getAttribute(REFUSAL) instanceof ApiException refusal) {
            throw refusal;
        }
    }

    void start() {
        exchange.setTimeout(sink.timeout().toMillis());
        exchange.addListener(this);
        TomcatBodies.invite(request);
        in.setReadListener(this);
    }

    @Override
    public void onDataAvailable() throws IOException {
        byte[] piece = new byte[16 << 10];
        while (reading && in.isReady()) {
            int count = in.read(piece);
            if (count < 0) {
                return;
            }
            try {
                sink.write(ByteBuffer.wrap(piece, 0, count));
            } catch (ApiException refusal) {
                refuse(refusal);
            } catch (IOException e) {
                refuse(Bodies.cannotStore(e));
            }
        }
    }

    @Override
    public void onAllDataRead() {
        if (reading) {
            reading = false;
            exchange.dispatch();
        }
    }

    @Override
    public void onTimeout(AsyncEvent event) {
        if (reading) {
            String detail = "The body took over " + sink.timeout().toSeconds() + "s to arrive.";
            refuse(new ApiException(HttpStatus.REQUEST_TIMEOUT, detail));
        }
    }

    /** The container closes the connection next, so this cannot wait for a dispatch. */
    @Override
    public void onError(Throwable failure) {
        if (!reading) {
            return;
        }
        reading = false;
        sink.close();
        try {
            problems.write(
                    new ApiException(HttpStatus.BAD_REQUEST, "The body ended before all of it had arrived."), response);
            response.flushBuffer();
        } catch (IOException e) {
            log.debug("The sender of a body has gone: {}", e.toString());
        }
        exchange.complete();
    }

    @Override
    public void onError(AsyncEvent event) {
        sink.close();
    }

    /** For a route that has not taken its body. */
    @Override
    public void onComplete(AsyncEvent event) {
        sink.close();
    }

    /** The route has run by now. */
    @Override
    public void onStartAsync(AsyncEvent event) {
        sink.close();
    }

    private void refuse(ApiException refusal) {
        reading = false;
        sink.close();
        request.setAttribute(REFUSAL, refusal);
        exchange.dispatch();
    }
}
