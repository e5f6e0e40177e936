package dev.slipway.gateway.body;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.Semaphore;
import org.apache.coyote.Request;
import org.apache.tomcat.util.net.ApplicationBufferHandler;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.MediaType;
import org.springframework.stereotype.Component;
import org.springframework.web.filter.OncePerRequestFilter;

/**
 * Discards the rest of a body that has been refused, without a thread. Many clients read no answer until they have sent
 * everything, and would see only a reset. When too many do so, or for too long, {@link TomcatBodies} cuts them off.
 */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE)
final class RefusedBodies extends OncePerRequestFilter {

    private final Semaphore places = new Semaphore(BodyBuffers.affordable());

    @Override
    protected boolean shouldNotFilterAsyncDispatch() {
        return false;
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        chain.doFilter(request, response);
        Request connection = TomcatBodies.beneath(request);
        if (!request.isAsyncStarted() && !connection.isFinished() && isRefusal(response) && places.tryAcquire()) {
            new Discarding(request.startAsync(), connection).start();
        }
    }

    /** A problem has its length, so the client has all of it. One who has run out of time is given no more. */
    private static boolean isRefusal(HttpServletResponse response) {
        return MediaType.APPLICATION_PROBLEM_JSON_VALUE.equals(response.getContentType())
                && response.getStatus() != HttpServletResponse.SC_REQUEST_TIMEOUT;
    }

    private final class Discarding implements ReadListener, AsyncListener, ApplicationBufferHandler {

        private final AsyncContext exchange;
        private final Request connection;
        private final long deadline = System.nanoTime() + BufferedBody.TIMEOUT.toNanos();
        private ByteBuffer piece = EMPTY_BUFFER;
        private boolean ended;

        Discarding(AsyncContext exchange, Request connection) {
            this.exchange = exchange;
            this.connection = connection;
        }

        void start() {
            exchange.setTimeout(BufferedBody.TIMEOUT.toMillis());
            exchange.addListener(this);
            connection.setReadListener(this);
        }

        /** The container's timeout cannot interrupt a sender who keeps this loop going. */
        @Override
        public void onDataAvailable() throws IOException {
            while (!ended && !connection.isFinished() && connection.isReady()) {
                connection.doRead(this);
                if (System.nanoTime() - deadline > 0) {
                    end();
                }
            }
        }

        @Override
        public void onAllDataRead() {
            end();
        }

        @Override
        public void onError(Throwable failure) {
            end();
        }

        @Override
        public void onError(AsyncEvent event) {
            end();
        }

        @Override
        public void onTimeout(AsyncEvent event) {
            end();
        }

        @Override
        public void onComplete(AsyncEvent event) {
            release();
        }

        @Override
        public void onStartAsync(AsyncEvent event) {}

        @Override
        public void setByteBuffer(ByteBuffer buffer) {
            piece = buffer;
        }

        /** Tomcat cuts it down to the chunk or the body that it ends. */
        @Override
        public ByteBuffer getByteBuffer() {
            return piece;
        }

        @Override
        public void expand(int size) {}

        private void end() {
            if (release()) {
                exchange.complete();
            }
        }

        private boolean release() {
            if (ended) {
                return false;
            }
            ended = true;
            places.release();
            return true;
        }
    }
}
