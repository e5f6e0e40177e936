package dev.slipway.node.control;

import dev.slipway.schemas.topic.Topic;
import java.util.concurrent.CompletableFuture;
import org.apache.avro.specific.SpecificRecord;

/** Sends records. Those that one thread sends with one key arrive in order. */
public interface Publisher {

    /**
     * May block while the control plane is away.
     *
     * @return completes when the broker has the record, and fails within seconds if it may not have
     */
    <T extends SpecificRecord> CompletableFuture<Void> send(Topic<T> topic, String key, T value)
            throws InterruptedException;
}
