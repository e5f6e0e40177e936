package dev.slipway.gateway.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.settings.GatewaySettings;
import dev.slipway.schemas.topic.Topic;
import dev.slipway.schemas.topic.TopicSetup;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.wire.RegistryUnavailableException;
import dev.slipway.schemas.wire.WireFormat;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.cloud.stream.binding.BindingService;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.integration.channel.DirectChannel;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.kafka.support.KafkaNull;
import org.springframework.messaging.MessageChannel;
import org.springframework.messaging.support.MessageBuilder;
import org.springframework.stereotype.Component;

/** Sends records through the Kafka binder. Each topic has a binding, named as the topic is without {@code slipway.}. */
@Component
public final class Publisher implements SmartLifecycle {

    private static final Logger log = LoggerFactory.getLogger(Publisher.class);
    private static final List<Topic<?>> TOPICS = List.of(
            Topics.REQUESTS, Topics.HEARTBEATS, Topics.TOKENS, Topics.AUDIT, Topics.USAGE, Topics.NOTIFICATIONS);
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(1);

    /** Room for the key and the record's framing. */
    private static final int MAX_VALUE_BYTES = Topics.MAX_RECORD_BYTES - 1024;

    private final BindingService bindings;
    private final TopicSetup setup;
    private final WireFormat wire;
    private final Duration patience;
    private final Map<Topic<?>, MessageChannel> channels = new ConcurrentHashMap<>();
    private final CountDownLatch bound = new CountDownLatch(1);
    private volatile @Nullable Thread binder;

    Publisher(BindingService bindings, TopicSetup setup, WireFormat wire, GatewaySettings settings) {
        this.bindings = bindings;
        this.setup = setup;
        this.wire = wire;
        this.patience = settings.waits().kafka();
    }

    /**
     * Returns once Kafka has the record durably, and throws a 503 otherwise.
     *
     * @param id what the 503 carries if the record may have arrived all the same
     */
    public <T extends SpecificRecord> void publish(Topic<T> topic, String key, T value, String id) {
        MessageChannel channel = channel(topic);
        send(channel, topic, key, encode(topic, value), id);
    }

    /** Writes a tombstone, with the same promise. */
    public void delete(Topic<?> topic, String key) {
        send(channel(topic), topic, key, KafkaNull.INSTANCE, key);
    }

    private static void send(MessageChannel channel, Topic<?> topic, String key, Object payload, String id) {
        try {
            channel.send(MessageBuilder.withPayload(payload)
                    .setHeader(KafkaHeaders.KEY, key.getBytes(UTF_8))
                    .build());
        } catch (RuntimeException e) {
            log.warn(
                    "Kafka did not acknowledge {} on {}: {}",
                    id,
                    topic.name(),
                    NestedExceptionUtils.getMostSpecificCause(e).toString());
            throw ApiException.outcomeUnknown(id, "Kafka did not acknowledge the request.");
        }
    }

    public boolean isBound() {
        return bound.getCount() == 0;
    }

    /** Binds in the background, so that a gateway starts, and answers reads, while Kafka is away. */
    @Override
    public void start() {
        var thread = new Thread(this::bindAll, "gateway-bindings");
        thread.setDaemon(true);
        binder = thread;
        thread.start();
    }

    @Override
    public void stop() {
        Thread thread = binder;
        binder = null;
        if (thread != null) {
            thread.interrupt();
        }
        channels.keySet().forEach(topic -> bindings.unbindProducers(bindingOf(topic)));
    }

    @Override
    public boolean isRunning() {
        return binder != null;
    }

    /** Below the web server's, so that requests under way are still published while it drains. */
    @Override
    public int getPhase() {
        return 0;
    }

    private void bindAll() {
        try {
            while (isRunning() && !isBound()) {
                try {
                    setup.await();
                    TOPICS.forEach(topic -> channels.computeIfAbsent(topic, this::bind));
                    bound.countDown();
                } catch (RuntimeException e) {
                    log.warn("Cannot publish yet: {}", e.toString());
                    Thread.sleep(RETRY_PAUSE.toMillis());
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private MessageChannel bind(Topic<?> topic) {
        var channel = new DirectChannel();
        channel.setComponentName(bindingOf(topic));
        bindings.bindProducer(channel, bindingOf(topic));
        return channel;
    }

    private MessageChannel channel(Topic<?> topic) {
        try {
            if (bound.await(patience.toMillis(), TimeUnit.MILLISECONDS)) {
                return requireNonNull(channels.get(topic));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw ApiException.unavailable("This gateway has not reached Kafka yet. Nothing was changed.");
    }

    private <T extends SpecificRecord> byte[] encode(Topic<T> topic, T value) {
        try {
            byte[] bytes = wire.encode(topic, value);
            if (bytes.length > MAX_VALUE_BYTES) {
                throw ApiException.tooLarge("request", MAX_VALUE_BYTES);
            }
            return bytes;
        } catch (RegistryUnavailableException e) {
            log.warn("Cannot publish on {}: {}", topic.name(), e.getMessage());
            throw ApiException.unavailable("The schema registry is away. Nothing was changed.");
        }
    }

    private static String bindingOf(Topic<?> topic) {
        return topic.name().substring("slipway.".length());
    }
}
