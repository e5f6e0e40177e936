package dev.slipway.gateway.link;

import dev.slipway.schemas.link.Down;
import dev.slipway.schemas.link.Handshake;
import dev.slipway.schemas.wire.AvroBytes;
import jakarta.websocket.CloseReason;
import jakarta.websocket.SendResult;
import jakarta.websocket.Session;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes to one WebSocket, a message at a time and without holding a thread. Small frames queue here. Assignments are
 * asked for only when the queue is empty, so a slow node costs the memory of one. Thread-safe.
 */
final class Outbox {

    private static final Logger log = LoggerFactory.getLogger(Outbox.class);

    /** Far more receipts than a worker waits for. */
    private static final int MOST_QUEUED = 5_000;

    private final Session session;
    private final Executor threads;
    private final Deque<Object> queue = new ArrayDeque<>();
    private Supplier<Optional<Down>> more = Optional::empty;
    private boolean busy;
    private boolean woken;
    private volatile long sentAt = System.nanoTime();

    Outbox(Session session, Executor threads) {
        this.session = session;
        this.threads = threads;
        // However long a frame takes, the node's keep-alives say whether it is still there.
        session.getAsyncRemote().setSendTimeout(0);
    }

    /** @param source is called by one thread at a time, and may block for a few seconds */
    synchronized void drawOn(Supplier<Optional<Down>> source) {
        more = source;
        wake();
    }

    void send(Handshake.Answer answer) {
        add(Handshake.write(answer));
    }

    void send(Down frame) {
        add(frame);
    }

    /** Once all before it has been written. */
    void thenClose() {
        add(CloseReason.CloseCodes.NORMAL_CLOSURE);
    }

    /** The source may have more. */
    synchronized void wake() {
        woken = true;
        if (!busy) {
            busy = true;
            threads.execute(this::writeNext);
        }
    }

    /** By {@link System#nanoTime}. */
    long sentAt() {
        return sentAt;
    }

    /** Does not wait for a node that has stopped reading. */
    void close() {
        threads.execute(() -> {
            try {
                session.close(new CloseReason(CloseReason.CloseCodes.GOING_AWAY, ""));
            } catch (IOException | IllegalStateException e) {
                log.debug("A link did not close in order", e);
            }
        });
    }

    private synchronized void add(Object message) {
        if (queue.size() < MOST_QUEUED) {
            queue.add(message);
            wake();
        } else if (session.isOpen()) {
            close();
        }
    }

    private void writeNext() {
        try {
            Object next = next();
            if (next instanceof String text) {
                session.getAsyncRemote().sendText(text, this::written);
            } else if (next instanceof Down frame) {
                session.getAsyncRemote().sendBinary(ByteBuffer.wrap(AvroBytes.encode(frame)), this::written);
            } else if (next != null) {
                close();
            }
        } catch (RuntimeException e) {
            log.debug("Could not write to a link", e);
            close();
        }
    }

    /** Null when there is nothing, and then this is no longer busy. */
    private @Nullable Object next() {
        while (true) {
            Supplier<Optional<Down>> source;
            synchronized (this) {
                if (!queue.isEmpty()) {
                    return queue.remove();
                }
                if (!woken) {
                    busy = false;
                    return null;
                }
                woken = false;
                source = more;
            }
            Optional<Down> frame = source.get();
            if (frame.isPresent()) {
                wake();
                return frame.get();
            }
        }
    }

    private void written(SendResult result) {
        sentAt = System.nanoTime();
        if (result.isOK()) {
            threads.execute(this::writeNext);
        } else {
            close();
        }
    }
}
