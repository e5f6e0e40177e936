package dev.slipway.schemas.topic;

import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.common.ClusterResource;
import org.apache.kafka.common.ClusterResourceListener;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * A consumer's deserializer that also hears of each answer with metadata. A consumer goes on without a word when another
 * topic takes the name of its own, but it can learn of one only from such an answer. So a reader that checks the
 * topic's identity after each, before it uses what it has polled, never acts on another cluster's records.
 */
public final class MetadataWatch extends ByteArrayDeserializer implements ClusterResourceListener {

    private final AtomicBoolean updated = new AtomicBoolean();

    @Override
    public void onUpdate(ClusterResource cluster) {
        updated.set(true);
    }

    /** Whether metadata has come since the last call. */
    public boolean takeUpdate() {
        return updated.getAndSet(false);
    }
}
