package dev.slipway.node.kafka;

import dev.slipway.schemas.topic.Topic;
import dev.slipway.schemas.wire.WireFormat;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.avro.specific.SpecificRecord;
import org.springframework.cloud.stream.config.ProducerMessageHandlerCustomizer;
import org.springframework.cloud.stream.function.StreamBridge;
import org.springframework.context.annotation.Bean;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.integration.kafka.outbound.KafkaProducerMessageHandler;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessagingException;
import org.springframework.messaging.support.MessageBuilder;
import org.springframework.stereotype.Component;
import tools.jackson.databind.json.JsonMapper;

/** Publishes through the Kafka binder. Each message carries the future that the broker's answer completes. */
@Component
final class BinderPublisher {

    private static final String BINDING = "reports";
    private static final String RECEIPT = "slipwayReceipt";

    /** Longer than the producer's own delivery timeout, so it only ends a wait that nothing else would. */
    private static final Duration LAST_RESORT = Duration.ofMinutes(1);

    private final StreamBridge bridge;
    private final WireFormat format;
    private final Connection connection;

    BinderPublisher(StreamBridge bridge, WireFormat format, Connection connection) {
        this.bridge = bridge;
        this.format = format;
        this.connection = connection;
    }

    /** Nothing here is JSON, but Spring Cloud Function logs a stack trace unless it finds a mapper. */
    @Bean
    static JsonMapper jacksonMapper() {
        return new JsonMapper();
    }

    @Bean
    static ProducerMessageHandlerCustomizer<KafkaProducerMessageHandler<?, ?>> receipts(ClockSteps clock) {
        return (handler, destination) -> {
            clock.whenSetBack(handler.getKafkaTemplate().getProducerFactory()::reset);
            handler.setSendSuccessChannel((sent, timeout) -> {
                receiptOf(sent).complete(null);
                return true;
            });
            handler.setSendFailureChannel((error, timeout) -> {
                var failure = (MessagingException) error.getPayload();
                receiptOf(Objects.requireNonNull(failure.getFailedMessage()))
                        .completeExceptionally(NestedExceptionUtils.getMostSpecificCause(failure));
                return true;
            });
        };
    }

    <T extends SpecificRecord> CompletableFuture<Void> send(Topic<T> topic, String key, T value)
            throws InterruptedException {
        connection.await();
        var receipt = new CompletableFuture<Void>();
        try {
            bridge.send(
                    BINDING,
                    MessageBuilder.withPayload(format.encode(topic, value))
                            .setHeader(KafkaHeaders.TOPIC, topic.name())
                            .setHeader(KafkaHeaders.KEY, key.getBytes(StandardCharsets.UTF_8))
                            .setHeader(RECEIPT, new Receipt(receipt))
                            .build());
        } catch (RuntimeException e) {
            // The outer exceptions would print the whole message.
            receipt.completeExceptionally(NestedExceptionUtils.getMostSpecificCause(e));
        }
        return receipt.orTimeout(LAST_RESORT.toSeconds(), TimeUnit.SECONDS);
    }

    private static CompletableFuture<Void> receiptOf(Message<?> message) {
        return Objects.requireNonNull(message.getHeaders().get(RECEIPT, Receipt.class))
                .future();
    }

    private record Receipt(CompletableFuture<Void> future) {}
}
