package dev.slipway.node.source.flist;

import dev.slipway.origin.Fault;
import java.util.function.LongConsumer;

/** One place that has blocks. Thread-safe. */
interface Store extends AutoCloseable {

    /** @param received hears how much has come */
    byte[] get(Block block, LongConsumer received) throws Fault, InterruptedException;

    @Override
    default void close() {}
}
