package dev.slipway.node.kafka;

import dev.slipway.node.control.AssignmentListener;
import dev.slipway.node.control.ControlPlane;
import dev.slipway.schemas.topic.Topic;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.apache.avro.specific.SpecificRecord;
import org.springframework.stereotype.Component;

@Component
record KafkaPlane(AssignmentReader reader, BinderPublisher publisher) implements ControlPlane {

    @Override
    public void follow(AssignmentListener listener) throws InterruptedException {
        reader.follow(listener);
    }

    @Override
    public OptionalLong lag() {
        return OptionalLong.of(reader.lag());
    }

    @Override
    public <T extends SpecificRecord> CompletableFuture<Void> send(Topic<T> topic, String key, T value)
            throws InterruptedException {
        return publisher.send(topic, key, value);
    }
}
