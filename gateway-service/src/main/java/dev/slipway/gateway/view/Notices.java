package dev.slipway.gateway.view;

import dev.slipway.gateway.copy.Batch;
import dev.slipway.gateway.copy.Store;
import dev.slipway.gateway.http.Page;
import dev.slipway.gateway.http.Paging;
import dev.slipway.schemas.notice.Delivery;
import dev.slipway.schemas.notice.DeliveryState;
import dev.slipway.schemas.notice.Notice;
import dev.slipway.schemas.notice.Receiver;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.springframework.stereotype.Component;

/** Reads receivers, their deliveries and the troubles that they were told of from the copy. */
@Component
public final class Notices {
    private static final String RECEIVER = "receiver/";
    private static final String DELIVERY = "delivery/";
    private static final String TROUBLE = "trouble/";

    private final ViewCopy copy;
    private final Store store;
    private final Tokens tokens;

    Notices(ViewCopy copy, Tokens tokens) {
        this.copy = copy;
        this.store = copy.store();
        this.tokens = tokens;
    }

    public static String keyOf(Receiver receiver) {
        return RECEIVER + receiver.getId();
    }

    public static String keyOf(Delivery delivery) {
        return DELIVERY + delivery.getReceiverId() + "/" + delivery.getId();
    }

    public static String keyOfTrouble(String subject) {
        return TROUBLE + subject;
    }

    public List<Receiver> receivers() {
        return store.all(Tables.RECEIVERS, Store.Row::value);
    }

    public Optional<Receiver> receiver(String id) {
        return store.get(Tables.RECEIVERS, id);
    }

    public Page<Receiver> page(Predicate<Receiver> wanted, Paging paging) {
        return copy.page(
                Tables.RECEIVERS, paging, id -> receiver(id).filter(wanted).isPresent());
    }

    /** False once the token that it was made with has been revoked. */
    public boolean isActive(Receiver receiver) {
        return receiver.getParentId() == null
                || tokens.findValid(receiver.getParentId()).isPresent();
    }

    public Optional<Delivery> delivery(String receiverId, String id) {
        return store.get(Tables.DELIVERIES.under(receiverId), id);
    }

    /** Newest first, as their IDs sort. */
    public Page<Delivery> deliveries(String receiverId, Paging paging) {
        return copy.page(Tables.DELIVERIES.under(receiverId), paging, id -> true);
    }

    /** All but the newest few. */
    public List<Delivery> deliveriesBeyond(String receiverId, int newest) {
        return store.all(Tables.DELIVERIES.under(receiverId), Store.Row::key).stream()
                .skip(newest)
                .flatMap(id -> delivery(receiverId, id).stream())
                .toList();
    }

    /** The oldest of those whose time has come. */
    public Optional<Delivery> due(String receiverId, Instant now) {
        var found = new AtomicReference<String>();
        store.scanBackwards(
                Tables.PENDING_DELIVERIES.under(receiverId),
                row -> Instant.parse(row.value()).isAfter(now) || !found.compareAndSet(null, row.key()));
        return Optional.ofNullable(found.get()).flatMap(id -> delivery(receiverId, id));
    }

    public Optional<Instant> troubleSince(String subject) {
        return store.get(Tables.TROUBLES, subject).map(Instant::parse);
    }

    /** A tombstone reads as a notice without a payload. */
    static void apply(String key, Notice notice, Batch batch) {
        String name = key.substring(key.indexOf('/') + 1);
        if (key.startsWith(RECEIVER)) {
            batch.put(Tables.RECEIVERS, name, notice.getReceiver());
        } else if (key.startsWith(TROUBLE)) {
            batch.put(Tables.TROUBLES, name, Objects.toString(notice.getTroubleSince(), null));
        } else if (key.startsWith(DELIVERY)) {
            Delivery delivery = notice.getDelivery();
            batch.put(Tables.DELIVERIES, name, delivery);
            batch.put(
                    Tables.PENDING_DELIVERIES,
                    name,
                    delivery != null && delivery.getState() == DeliveryState.PENDING
                            ? delivery.getNextAt().toString()
                            : null);
        }
    }
}
