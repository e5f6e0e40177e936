package dev.slipway.gateway.notice;

import dev.slipway.gateway.copy.Freshness;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.Digests;
import dev.slipway.gateway.publish.Publisher;
import dev.slipway.gateway.view.Notices;
import dev.slipway.gateway.view.ViewCopy;
import dev.slipway.schemas.notice.Delivery;
import dev.slipway.schemas.notice.DeliveryState;
import dev.slipway.schemas.notice.Notice;
import dev.slipway.schemas.notice.Receiver;
import dev.slipway.schemas.topic.Topics;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import org.springframework.stereotype.Component;
import org.springframework.util.PatternMatchUtils;

/** Writes deliveries to Kafka, from where whichever gateway is the sender takes them. */
@Component
final class Deliveries {
    private static final Duration TRIED_FOR = Duration.ofDays(1);
    private static final int KEPT_OF_A_RECEIVER = 1_000;
    private static final int ID_DIGITS = 12;

    private final Notices notices;
    private final ViewCopy copy;
    private final Publisher publisher;
    private final Clock clock;

    Deliveries(Notices notices, ViewCopy copy, Publisher publisher, Clock clock) {
        this.notices = notices;
        this.copy = copy;
        this.publisher = publisher;
        this.clock = clock;
    }

    /** Throws while Kafka is away. It can be called again, since a receiver gets an event once. */
    void fanOut(Event event) {
        requireCurrent();
        notices.receivers().stream()
                .filter(receiver -> wants(receiver, event))
                .forEach(receiver -> add(receiver, event));
    }

    Delivery add(Receiver receiver, Event event) {
        // It sorts the newest first.
        String id = "msg_" + Long.toHexString(Long.MAX_VALUE - event.time().toEpochMilli())
                + Digests.of(receiver.getId() + " " + event.kind() + " " + event.occasion())
                        .substring(0, ID_DIGITS);
        return notices.delivery(receiver.getId(), id).orElseGet(() -> {
            forgetBeyond(receiver, KEPT_OF_A_RECEIVER - 1);
            return send(Delivery.newBuilder()
                    .setId(id)
                    .setReceiverId(receiver.getId())
                    .setEvent(event.kind().spelling())
                    .setEnvironment(event.environment())
                    .setBody(event.body(receiver.getFormat()))
                    .setCreatedAt(event.time())
                    .build());
        });
    }

    /** Gives it a whole day of tries, from now. */
    Delivery send(Delivery delivery) {
        Instant now = clock.instant();
        return save(Delivery.newBuilder(delivery)
                .setState(DeliveryState.PENDING)
                .setNextAt(now)
                .setGivesUpAt(now.plus(TRIED_FOR))
                .build());
    }

    Delivery save(Delivery delivery) {
        publisher.publish(
                Topics.NOTIFICATIONS, Notices.keyOf(delivery), new Notice(null, delivery, null), delivery.getId());
        return delivery;
    }

    void forgetBeyond(Receiver receiver, int newest) {
        notices.deliveriesBeyond(receiver.getId(), newest)
                .forEach(old -> publisher.delete(Topics.NOTIFICATIONS, Notices.keyOf(old)));
    }

    void requireCurrent() {
        if (copy.catchUp() != Freshness.CURRENT) {
            throw ApiException.unavailable("This gateway has not caught up with Kafka.");
        }
    }

    private boolean wants(Receiver receiver, Event event) {
        return receiver.getEvents().contains(event.kind().spelling())
                && !event.time().isBefore(receiver.getCreatedAt())
                && (event.environment() == null
                        || PatternMatchUtils.simpleMatch(
                                receiver.getEnvironments().toArray(String[]::new), event.environment()))
                && notices.isActive(receiver);
    }
}
