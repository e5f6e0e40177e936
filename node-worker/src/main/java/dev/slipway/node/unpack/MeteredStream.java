package dev.slipway.node.unpack;

import java.io.InputStream;
import java.util.function.LongConsumer;
import org.apache.commons.io.input.ProxyInputStream;

/** Says after each read how many bytes have been read in all. */
final class MeteredStream extends ProxyInputStream {

    private final LongConsumer listener;
    private long count;

    MeteredStream(InputStream source, LongConsumer listener) {
        super(source);
        this.listener = listener;
    }

    @Override
    protected void afterRead(int bytes) {
        if (bytes > 0) {
            count += bytes;
            listener.accept(count);
        }
    }
}
