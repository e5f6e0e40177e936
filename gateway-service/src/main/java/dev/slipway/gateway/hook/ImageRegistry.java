package dev.slipway.gateway.hook;

import dev.slipway.gateway.http.Digests;
import dev.slipway.schemas.access.HookKind;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.request.Announcement;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.stereotype.Component;
import org.springframework.util.PatternMatchUtils;
import tools.jackson.databind.JsonNode;

/** A registry that sends Distribution's notifications: of every repository, for pulls too, and again until it gets a 2xx. */
@Component
final class ImageRegistry implements Sender {

    private static final Pattern DIGEST = Pattern.compile("sha256:([0-9a-f]{64})");

    /** Without the tags under which signatures and attestations are kept. */
    private static final Pattern TAG = Pattern.compile("(?!sha256-[0-9a-f]{64})\\w[\\w.-]{0,127}");

    private static final Pattern REFERENCE = Pattern.compile(
            "(?<host>(?:localhost|[^/]*[.:][^/]*)/)?(?<repository>[^:@]+)(?::(?<tag>[^@]+))?(?<digest>@.*)?");

    @Override
    public HookKind kind() {
        return HookKind.REGISTRY;
    }

    @Override
    public String proof() {
        return "the header Authorization: Bearer SECRET, with the hook's secret";
    }

    @Override
    public Set<String> options() {
        return Set.of("tag");
    }

    @Override
    public boolean isGenuine(Delivery delivery) {
        return delivery.isSecret(delivery.header(HttpHeaders.AUTHORIZATION).replaceFirst("(?i)^Bearer +", ""));
    }

    /** Layers, and the manifests below an index, are pushed without a tag. */
    @Override
    public List<Event> events(Delivery delivery) {
        String pattern = delivery.hook().getOnly();
        List<Event> events = new ArrayList<>();
        for (JsonNode event : delivery.json().path("events")) {
            JsonNode target = event.path("target");
            String tag = target.path("tag").asString("");
            Matcher digest = DIGEST.matcher(target.path("digest").asString(""));
            if (event.path("action").asString("").equals("push")
                    && TAG.matcher(tag).matches()
                    && (pattern == null || PatternMatchUtils.simpleMatch(pattern, tag))
                    && digest.matches()) {
                events.add(new Tagged(
                        event.path("id").asString(Digests.of(event.toString())),
                        target.path("repository").asString(""),
                        tag,
                        pattern != null,
                        digest.group(1),
                        micros(event.path("timestamp").asString(""))));
            }
        }
        return events;
    }

    private static @Nullable Long micros(String timestamp) {
        try {
            return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.parse(timestamp));
        } catch (DateTimeException | ArithmeticException e) {
            return null;
        }
    }

    /** @param chosen whether the hook's pattern has let it in, so that no plan needs to name it */
    private record Tagged(
            String key,
            String repository,
            String tag,
            boolean chosen,
            String sha256,
            @Nullable Long micros) implements Event {

        @Override
        public String message() {
            return "Push of the tag " + tag;
        }

        /** The host is the follower's, since a registry knows only the name by which the pusher reached it. */
        @Override
        public Optional<Announcement> announcementFor(Follower follower) {
            if (!chosen && !follower.written().allMatch(this::isNamedBy)) {
                return Optional.empty();
            }
            return follower.interests().stream()
                    .filter(interest -> interest.getKind() == SourceKind.IMAGE)
                    .map(interest -> REFERENCE.matcher(interest.getPlace()))
                    .filter(image ->
                            image.matches() && image.group("repository").equals(repository))
                    .findFirst()
                    .map(image -> Source.newBuilder()
                            .setKind(SourceKind.IMAGE)
                            .setLocation(Objects.requireNonNullElse(image.group("host"), "") + repository + ":" + tag)
                            .setSha256(sha256)
                            .build())
                    .map(source -> new Announcement(follower.artifact(), source, null, micros, null));
        }

        /** A reference without a tag means {@code latest}, unless it has a digest. */
        private boolean isNamedBy(String reference) {
            Matcher image = REFERENCE.matcher(reference);
            return image.matches()
                    && image.group("repository").equals(repository)
                    && (image.group("tag") != null
                            ? image.group("tag").equals(tag)
                            : image.group("digest") == null && tag.equals("latest"));
        }
    }
}
