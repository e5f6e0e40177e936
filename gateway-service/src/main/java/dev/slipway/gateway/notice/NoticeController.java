package dev.slipway.gateway.notice;

import static java.util.Objects.requireNonNullElse;
import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.audit.Audit;
import dev.slipway.gateway.body.Bodies;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.Page;
import dev.slipway.gateway.http.Paging;
import dev.slipway.gateway.publish.Publisher;
import dev.slipway.gateway.request.Requests;
import dev.slipway.gateway.request.Submission;
import dev.slipway.gateway.view.Notices;
import dev.slipway.gateway.view.Tokens;
import dev.slipway.schemas.notice.Delivery;
import dev.slipway.schemas.notice.DeliveryState;
import dev.slipway.schemas.notice.Receiver;
import dev.slipway.schemas.topic.Topics;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.parameters.RequestBody;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Notifications")
@RestController
@RequestMapping(path = "/v1/notifications", produces = APPLICATION_JSON_VALUE)
final class NoticeController {
    /**
     * @param secret only when it is created
     * @param active false once the token that it was made with has been revoked
     */
    @Schema(name = "Receiver")
    record ReceiverJson(
            String id,
            String origin,
            String format,
            List<String> events,
            List<String> environments,
            Instant createdAt,
            String createdBy,
            boolean active,
            @Nullable String secret) {}

    @Schema(name = "NotificationDelivery")
    record DeliveryJson(
            String id,
            String event,
            @Nullable String environment,
            Instant createdAt,
            DeliveryState state,
            int attempts,
            @Nullable Instant nextAt,
            @Nullable String result,
            String body) {
        static DeliveryJson of(Delivery delivery) {
            return new DeliveryJson(
                    delivery.getId(),
                    delivery.getEvent(),
                    delivery.getEnvironment(),
                    delivery.getCreatedAt(),
                    delivery.getState(),
                    delivery.getAttempts(),
                    delivery.getState() == DeliveryState.PENDING ? delivery.getNextAt() : null,
                    delivery.getResult(),
                    delivery.getBody());
        }
    }

    private static final int MOST_RECEIVERS = 100;

    private final Notices notices;
    private final Destinations destinations;
    private final Deliveries deliveries;
    private final ReceiverAddresses addresses;
    private final Tokens tokens;
    private final Requests requests;
    private final Publisher publisher;
    private final Audit audit;

    NoticeController(
            Notices notices,
            Destinations destinations,
            Deliveries deliveries,
            ReceiverAddresses addresses,
            Tokens tokens,
            Requests requests,
            Publisher publisher,
            Audit audit) {
        this.notices = notices;
        this.destinations = destinations;
        this.deliveries = deliveries;
        this.addresses = addresses;
        this.tokens = tokens;
        this.requests = requests;
        this.publisher = publisher;
        this.audit = audit;
    }

    @Operation(summary = "Add a receiver. The answer has the secret that its deliveries are signed with")
    @RequestBody(required = true, content = @Content(schema = @Schema(implementation = NewReceiver.class)))
    @ResponseStatus(HttpStatus.CREATED)
    @PostMapping
    ReceiverJson addReceiver(@AuthenticationPrincipal Caller caller, HttpServletRequest http) {
        caller.require(Permission.DEPLOY);
        byte[] body = Bodies.read(http);
        Submission submission = requests.begin(caller, http, body);
        NewReceiver asked = NewReceiver.read(body, addresses);
        List<String> environments = requireNonNullElse(asked.environments(), caller.environments());
        environments.forEach(pattern -> caller.require(Permission.DEPLOY, pattern));
        Receiver receiver =
                notices.receiver(submission.id()).orElseGet(() -> create(asked, environments, caller, submission));
        Destinations.Destination stored = destinations
                .open(receiver)
                .filter(found -> found.url().equals(asked.uri())
                        && receiver.getEvents().equals(asked.events())
                        && receiver.getEnvironments().equals(environments))
                .orElseThrow(Submission::reusedKey);
        return show(receiver, stored.secret());
    }

    @Operation(summary = "List the receivers that hear only of the caller's environments")
    @GetMapping
    Page<ReceiverJson> listReceivers(
            @AuthenticationPrincipal Caller caller,
            @RequestParam(defaultValue = Paging.DEFAULT_LIMIT) int limit,
            @RequestParam(required = false) @Nullable String cursor) {
        caller.require(Permission.DEPLOY);
        return notices.page(receiver -> isWithin(receiver, caller), Paging.of(limit, cursor))
                .map(receiver -> show(receiver, null));
    }

    @Operation(summary = "Remove a receiver, with its deliveries")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @DeleteMapping("/{id}")
    void removeReceiver(@AuthenticationPrincipal Caller caller, @PathVariable String id) {
        Receiver receiver = visible(id, caller);
        audit.note(caller.subject(), "notification.remove", id, receiver.getOrigin());
        publisher.delete(Topics.NOTIFICATIONS, Notices.keyOf(receiver));
        deliveries.forgetBeyond(receiver, 0);
    }

    @Operation(summary = "Send a receiver the event `receiver.test`")
    @ResponseStatus(HttpStatus.ACCEPTED)
    @PostMapping("/{id}/test")
    DeliveryJson testReceiver(
            @AuthenticationPrincipal Caller caller, @PathVariable String id, HttpServletRequest http) {
        Receiver receiver = visible(id, caller);
        Submission submission = requests.begin(caller, http, Bodies.none(http));
        return DeliveryJson.of(deliveries.add(
                receiver,
                new Event(
                        Event.Kind.RECEIVER_TEST,
                        submission.id(),
                        submission.time(),
                        null,
                        caller.subject() + " is testing this receiver.",
                        Map.of("actor", caller.subject()))));
    }

    @Operation(summary = "List a receiver's deliveries, newest first")
    @GetMapping("/{id}/deliveries")
    Page<DeliveryJson> listDeliveries(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String id,
            @RequestParam(defaultValue = Paging.DEFAULT_LIMIT) int limit,
            @RequestParam(required = false) @Nullable String cursor) {
        return notices.deliveries(visible(id, caller).getId(), Paging.of(limit, cursor))
                .map(DeliveryJson::of);
    }

    @Operation(summary = "Send a delivery again, under the same ID")
    @ResponseStatus(HttpStatus.ACCEPTED)
    @PostMapping("/{id}/deliveries/{delivery}/resend")
    DeliveryJson resendDelivery(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String id,
            @PathVariable String delivery,
            HttpServletRequest http) {
        Bodies.none(http);
        Delivery found = notices.delivery(visible(id, caller).getId(), delivery)
                .orElseThrow(() -> ApiException.notFound("That receiver has no delivery with that ID."));
        audit.note(caller.subject(), "notification.resend", id, delivery);
        return DeliveryJson.of(deliveries.send(found));
    }

    private Receiver create(NewReceiver asked, List<String> environments, Caller caller, Submission submission) {
        if (notices.receivers().size() >= MOST_RECEIVERS) {
            throw ApiException.conflict(
                    "There are " + MOST_RECEIVERS + " receivers, which is the limit. Remove one first.");
        }
        audit.note(caller.subject(), "notification.add", submission.id(), asked.origin());
        // A browser's sign-in is short, so it is the token behind it that counts.
        String parent = Optional.ofNullable(caller.tokenId())
                .flatMap(tokens::find)
                .map(token -> token.getExpiresAt() == null ? token.getId() : token.getParentId())
                .orElse(null);
        return destinations.store(
                Receiver.newBuilder()
                        .setId(submission.id())
                        .setOrigin(asked.origin())
                        .setFormat(asked.chosenFormat())
                        .setEvents(asked.events())
                        .setEnvironments(environments)
                        .setCreatedAt(submission.time())
                        .setCreatedBy(caller.subject())
                        .setParentId(parent),
                new Destinations.Destination(asked.uri(), Webhooks.newSecret()));
    }

    private Receiver visible(String id, Caller caller) {
        caller.require(Permission.DEPLOY);
        return notices.receiver(id)
                .filter(receiver -> isWithin(receiver, caller))
                .orElseThrow(() -> ApiException.notFound("There is no receiver with that ID."));
    }

    private static boolean isWithin(Receiver receiver, Caller caller) {
        return receiver.getEnvironments().stream().allMatch(caller::sees);
    }

    private ReceiverJson show(Receiver receiver, @Nullable String secret) {
        return new ReceiverJson(
                receiver.getId(),
                receiver.getOrigin(),
                receiver.getFormat().name().toLowerCase(Locale.ROOT),
                receiver.getEvents(),
                receiver.getEnvironments(),
                receiver.getCreatedAt(),
                receiver.getCreatedBy(),
                notices.isActive(receiver),
                secret);
    }
}
