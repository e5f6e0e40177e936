package dev.slipway.gateway.body;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;

/** Where one body goes as it arrives. One thread at a time uses it. */
public interface BodySink extends AutoCloseable {

    /** How long the whole body may take. Zero for as long as it keeps coming. */
    Duration timeout();

    /** Takes all of the piece, or throws an {@link dev.slipway.gateway.http.ApiException} that refuses the body. */
    void write(ByteBuffer piece) throws IOException;

    /** Gives up whatever the route has not kept. Closing it again does nothing. */
    @Override
    void close();
}
