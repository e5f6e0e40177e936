package dev.slipway.node.kafka;

import dev.slipway.schemas.topic.TopicSetup;
import java.util.concurrent.CountDownLatch;
import org.springframework.stereotype.Component;

/** Whether the topics have been seen to exist. Nothing is published before, lest a broker make them up wrongly. */
@Component
final class Connection {

    private final TopicSetup setup;
    private final CountDownLatch ready = new CountDownLatch(1);

    Connection(TopicSetup setup) {
        this.setup = setup;
    }

    /** Waits for as long as Kafka is away. */
    void establish() throws InterruptedException {
        if (ready.getCount() > 0) {
            setup.await();
            ready.countDown();
        }
    }

    void await() throws InterruptedException {
        ready.await();
    }
}
