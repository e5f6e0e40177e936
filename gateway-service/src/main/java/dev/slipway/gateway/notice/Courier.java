package dev.slipway.gateway.notice;

import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.view.Notices;
import dev.slipway.schemas.notice.Delivery;
import dev.slipway.schemas.notice.DeliveryState;
import dev.slipway.schemas.notice.Receiver;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Component;

/** Takes deliveries to their receivers. Each receiver has a thread while something is due, so a dead one holds up no other. */
@Component
final class Courier implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(Courier.class);
    private static final Duration FIRST_PAUSE = Duration.ofSeconds(2);
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(30);

    private final ExecutorService threads =
            Executors.newCachedThreadPool(new CustomizableThreadFactory("gateway-courier-"));
    private final Set<String> busy = ConcurrentHashMap.newKeySet();
    private final Notices notices;
    private final Deliveries deliveries;
    private final Destinations destinations;
    private final Webhooks webhooks;
    private final Clock clock;

    Courier(Notices notices, Deliveries deliveries, Destinations destinations, Webhooks webhooks, Clock clock) {
        this.notices = notices;
        this.deliveries = deliveries;
        this.destinations = destinations;
        this.webhooks = webhooks;
        this.clock = clock;
    }

    /** Returns at once. */
    void serve(Receiver receiver, BooleanSupplier isSender) {
        if (isSender.getAsBoolean() && due(receiver).isPresent() && busy.add(receiver.getId())) {
            threads.execute(() -> {
                try {
                    deliveries.requireCurrent();
                    for (Optional<Delivery> next = due(receiver);
                            next.isPresent() && isSender.getAsBoolean();
                            next = due(receiver)) {
                        attempt(receiver, next.get());
                    }
                } catch (ApiException | IllegalStateException e) {
                    log.debug("Deliveries to {} wait", receiver.getOrigin(), e);
                } finally {
                    busy.remove(receiver.getId());
                }
            });
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }

    static Delivery after(Delivery delivery, Webhooks.Result result, Instant now) {
        Duration doubled = FIRST_PAUSE.multipliedBy(1L << Math.min(delivery.getAttempts(), 20));
        Duration pause = doubled.compareTo(LONGEST_PAUSE) < 0 ? doubled : LONGEST_PAUSE;
        return Delivery.newBuilder(delivery)
                .setState(
                        result.taken()
                                ? DeliveryState.DELIVERED
                                : now.isBefore(delivery.getGivesUpAt()) ? DeliveryState.PENDING : DeliveryState.FAILED)
                .setAttempts(delivery.getAttempts() + 1)
                .setNextAt(now.plus(pause))
                .setResult(result.words())
                .build();
    }

    private Optional<Delivery> due(Receiver receiver) {
        return notices.due(receiver.getId(), clock.instant());
    }

    private void attempt(Receiver receiver, Delivery delivery) {
        Webhooks.Result result = destinations
                .open(receiver)
                .map(destination -> webhooks.post(destination, delivery.getId(), delivery.getBody()))
                .orElse(new Webhooks.Result(false, "this gateway lacks the key that the receiver was sealed with"));
        deliveries.requireCurrent();
        if (notices.delivery(receiver.getId(), delivery.getId()).isPresent()) {
            deliveries.save(after(delivery, result, clock.instant()));
            deliveries.requireCurrent();
        }
    }
}
