package dev.slipway.trust.tunnel;

import java.io.IOException;
import java.time.Duration;

/** One leg of a tunnel. Nothing is read ahead, so a slow reader slows the writer. One thread reads, and any may write. */
public interface Pipe extends AutoCloseable {

    int MAX_MESSAGE_BYTES = 64 << 10;

    /** Both ends of a tunnel speak more often than this. */
    Duration LONGEST_SILENCE = Duration.ofMinutes(1);

    /** Throws once it is closed, and after the longest silence. */
    byte[] read() throws IOException;

    /** Returns once the message has left. */
    void write(byte[] message) throws IOException;

    /** It ends a read and a write that are under way. */
    @Override
    void close();
}
