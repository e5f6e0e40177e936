package dev.slipway.gateway.notice;

import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.publish.Publisher;
import dev.slipway.gateway.view.Notices;
import dev.slipway.gateway.view.ViewCopy;
import dev.slipway.schemas.notice.Receiver;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.cloud.stream.binding.BindingService;
import org.springframework.cloud.stream.config.ListenerContainerCustomizer;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.integration.channel.DirectChannel;
import org.springframework.kafka.KafkaException;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Component;
import org.springframework.util.backoff.FixedBackOff;

/** Runs notifications. It joins the consumer group only once there is a receiver, so that it costs nothing until then. */
@Component
@EnableConfigurationProperties(NoticeSettings.class)
final class Notifier implements SmartLifecycle {
    private static final Logger log = LoggerFactory.getLogger(Notifier.class);
    private static final String BINDING = "status";
    private static final long LOOK_MILLIS = 500;

    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(new CustomizableThreadFactory("gateway-notifier-"));
    private final BindingService bindings;
    private final Publisher publisher;
    private final ViewCopy copy;
    private final Notices notices;
    private final StatusListener listener;
    private final Troubles troubles;
    private final Courier courier;
    private volatile boolean running;
    private volatile boolean bound;

    Notifier(
            BindingService bindings,
            Publisher publisher,
            ViewCopy copy,
            Notices notices,
            StatusListener listener,
            Troubles troubles,
            Courier courier) {
        this.bindings = bindings;
        this.publisher = publisher;
        this.copy = copy;
        this.notices = notices;
        this.listener = listener;
        this.troubles = troubles;
        this.courier = courier;
    }

    /** A record is never given up, since what fails is Kafka or the registry, and both come back. */
    @Bean
    static ListenerContainerCustomizer<AbstractMessageListenerContainer<?, ?>> patientListeners() {
        return (container, destination, group) -> {
            var errors = new DefaultErrorHandler(new FixedBackOff(1_000, FixedBackOff.UNLIMITED_ATTEMPTS));
            errors.setLogLevel(KafkaException.Level.DEBUG);
            container.setCommonErrorHandler(errors);
            container.getContainerProperties().setAuthExceptionRetryInterval(Duration.ofSeconds(30));
            container.getContainerProperties().setShutdownTimeout(2_000);
        };
    }

    @Override
    public void start() {
        running = true;
        var unused = thread.scheduleWithFixedDelay(this::look, LOOK_MILLIS, LOOK_MILLIS, TimeUnit.MILLISECONDS);
    }

    @Override
    public void stop() {
        running = false;
        thread.shutdownNow();
        if (bound) {
            bindings.unbindConsumers(BINDING);
        }
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    private void look() {
        try {
            List<Receiver> receivers = notices.receivers();
            if (!bound && !receivers.isEmpty() && publisher.isBound() && copy.hasCaughtUp()) {
                var channel = new DirectChannel();
                channel.setComponentName(BINDING);
                channel.subscribe(listener::accept);
                bindings.bindConsumer(channel, BINDING);
                bound = true;
            }
            receivers.stream()
                    .filter(notices::isActive)
                    .forEach(receiver -> courier.serve(receiver, listener::isSender));
            troubles.tellWhatHasLasted();
        } catch (ApiException kafkaIsAway) {
            log.debug("Notifications wait for Kafka", kafkaIsAway);
        } catch (RuntimeException e) {
            log.warn("Notifications are held up: {}", e.toString());
        }
    }
}
