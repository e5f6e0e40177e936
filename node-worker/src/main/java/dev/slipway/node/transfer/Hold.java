package dev.slipway.node.transfer;

/** Spares a digest from eviction until it is closed. Closing twice is harmless. */
public interface Hold extends AutoCloseable {

    @Override
    void close();
}
