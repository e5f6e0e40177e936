package dev.slipway.gateway.link;

import dev.slipway.schemas.topic.Topics;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.stereotype.Component;

/** The memory for frames that are still arriving, on all links together. */
@Component
final class FrameBudget {

    /** What every link has to itself, so that large frames never crowd out a heartbeat. */
    private static final int FREE_BYTES = 16 << 10;

    private final AtomicLong left = new AtomicLong(
            Math.max(Topics.MAX_RECORD_BYTES, Runtime.getRuntime().maxMemory() / 16));

    Buffer newBuffer() {
        return new Buffer();
    }

    /** One link's frame. */
    final class Buffer implements AutoCloseable {

        private ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        private long charged;
        private boolean closed;

        /** Throws {@link IllegalArgumentException} if there is no room, and for all that follows. */
        synchronized void add(ByteBuffer piece) {
            long size = (long) bytes.size() + piece.remaining();
            long charge = Math.max(0, size - FREE_BYTES) - charged;
            charged += charge;
            boolean overdrawn = left.addAndGet(-charge) < 0 && charge > 0;
            if (overdrawn || size > Topics.MAX_RECORD_BYTES || closed) {
                close();
                throw new IllegalArgumentException("there is no room for a frame of " + size + " bytes");
            }
            byte[] copy = new byte[piece.remaining()];
            piece.get(copy);
            bytes.writeBytes(copy);
        }

        synchronized byte[] take() {
            byte[] frame = bytes.toByteArray();
            bytes = new ByteArrayOutputStream();
            left.addAndGet(charged);
            charged = 0;
            return frame;
        }

        @Override
        public synchronized void close() {
            closed = true;
            take();
        }
    }
}
