package dev.slipway.gateway.notice;

import dev.slipway.gateway.keys.SecretKeys;
import dev.slipway.gateway.publish.Publisher;
import dev.slipway.gateway.view.Notices;
import dev.slipway.gateway.view.Secrets;
import dev.slipway.schemas.notice.Notice;
import dev.slipway.schemas.notice.Receiver;
import dev.slipway.schemas.topic.Topics;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.springframework.stereotype.Component;

/** Keeps receivers' URLs and signing secrets sealed, as secrets are. */
@Component
public final class Destinations {
    /** No environment has this name. */
    private static final String SEALED_FOR = "_receivers";

    record Destination(URI url, String secret) {}

    private final SecretKeys keys;
    private final Secrets secrets;
    private final Notices notices;
    private final Publisher publisher;

    Destinations(SecretKeys keys, Secrets secrets, Notices notices, Publisher publisher) {
        this.keys = keys;
        this.secrets = secrets;
        this.notices = notices;
        this.publisher = publisher;
    }

    /** With the newest key. Returns those whose old key is lost. */
    public List<String> resealAll() {
        List<String> unreadable = new ArrayList<>();
        notices.receivers()
                .forEach(receiver -> open(receiver)
                        .ifPresentOrElse(
                                destination -> store(Receiver.newBuilder(receiver), destination),
                                () -> unreadable.add(SEALED_FOR + "/" + receiver.getId())));
        return unreadable;
    }

    Receiver store(Receiver.Builder draft, Destination destination) {
        keys.requireUnless(!secrets.exist());
        Receiver receiver = draft.setSealed(
                        keys.seal(SEALED_FOR, draft.getId(), destination.url() + "\n" + destination.secret()))
                .build();
        publisher.publish(
                Topics.NOTIFICATIONS, Notices.keyOf(receiver), new Notice(receiver, null, null), receiver.getId());
        return receiver;
    }

    /** Empty if this gateway lacks the key. */
    Optional<Destination> open(Receiver receiver) {
        return keys.open(SEALED_FOR, receiver.getId(), receiver.getSealed())
                .map(text -> text.split("\n", 2))
                .map(parts -> new Destination(URI.create(parts[0]), parts[1]));
    }
}
