package dev.slipway.orchestrator.streams;

import dev.slipway.schemas.topic.TopicSetup;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.streams.KafkaStreams.State;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.kafka.config.StreamsBuilderFactoryBean;

/**
 * Checks, while an orchestrator runs, what it checked when it started: that Kafka is still the same, and that its stores
 * are recent. One that was cut off or suspended for long has its Streams client started anew, without them.
 */
final class StoreWatch implements ApplicationListener<ContextClosedEvent> {

    private static final Logger log = LoggerFactory.getLogger(StoreWatch.class);
    private static final Duration INTERVAL = Duration.ofMinutes(1);

    private final TopicSetup topics;
    private final LocalState local;
    private final StreamsState state;
    private final Semaphore requests = new Semaphore(0);
    private @Nullable Thread thread;
    private boolean closed;

    StoreWatch(TopicSetup topics, LocalState local, StreamsState state) {
        this.topics = topics;
        this.local = local;
        this.state = state;
    }

    synchronized void watch(StreamsBuilderFactoryBean client) {
        thread = new Thread(() -> run(client), "orchestrator-stores");
        thread.setDaemon(true);
        thread.start();
    }

    /** For each change of the client's state: whoever has been away must rebalance before it is given a task. */
    void lookNow() {
        requests.release();
    }

    @Override
    public synchronized void onApplicationEvent(ContextClosedEvent event) {
        closed = true;
        if (thread != null) {
            thread.interrupt();
        }
    }

    private void run(StreamsBuilderFactoryBean client) {
        try {
            while (true) {
                boolean unused = requests.tryAcquire(INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
                requests.drainPermits();
                try {
                    look(client);
                } catch (RuntimeException e) {
                    log.error("Could not check the stores: {}", e.getMessage());
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void look(StreamsBuilderFactoryBean client) throws InterruptedException {
        restartIfOld(client);
        // A client that is cut off still says that it runs, so only an answer from Kafka counts.
        topics.confirm();
        restartIfOld(client);
        if (state.is(State.RUNNING)) {
            local.noteCurrent();
        }
    }

    private synchronized void restartIfOld(StreamsBuilderFactoryBean client) {
        if (!closed && client.isRunning() && local.isOld()) {
            log.warn("This orchestrator has been out of touch with Kafka for too long to trust its stores");
            client.stop();
            client.start();
        }
    }
}
