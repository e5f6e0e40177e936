package dev.slipway.node.kafka;

import dev.slipway.schemas.topic.TopicSetup;
import dev.slipway.schemas.wire.SchemaSetup;
import java.util.concurrent.CountDownLatch;
import org.springframework.stereotype.Component;

/**
 * Whether Kafka has been seen to be this node's, with its topics. Nothing is published before, lest a broker make them up
 * wrongly.
 */
@Component
final class Connection {

    private final TopicSetup topics;
    private final SchemaSetup schemas;
    private final CountDownLatch ready = new CountDownLatch(1);

    Connection(TopicSetup topics, SchemaSetup schemas) {
        this.topics = topics;
        this.schemas = schemas;
    }

    /** Asks each time, and waits for as long as Kafka is away. */
    void establish() throws InterruptedException {
        topics.await();
        ready.countDown();
    }

    /** Returns once records can be written. */
    void await() throws InterruptedException {
        ready.await();
        schemas.await();
    }
}
