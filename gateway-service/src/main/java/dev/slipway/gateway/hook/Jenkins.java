package dev.slipway.gateway.hook;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.gateway.admission.Admission;
import dev.slipway.schemas.access.HookKind;
import dev.slipway.schemas.plan.Interest;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.request.Announcement;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.springframework.http.HttpHeaders;
import org.springframework.stereotype.Component;
import org.springframework.util.StringUtils;
import tools.jackson.databind.JsonNode;

/** The Notification plugin. It gives no digest, so each follower's first node looks the file up. */
@Component
final class Jenkins implements Sender {

    private static final String SCHEME = "Basic ";

    /** Both are sent for one build. The first may come before the files are archived, and then lists none. */
    private static final Set<String> ENDS = Set.of("COMPLETED", "FINALIZED");

    private final Admission admission;

    Jenkins(Admission admission) {
        this.admission = admission;
    }

    @Override
    public HookKind kind() {
        return HookKind.JENKINS;
    }

    @Override
    public String proof() {
        return "the hook's secret as the password of Basic authentication";
    }

    @Override
    public Optional<String> filter() {
        return Optional.of("file");
    }

    @Override
    public boolean isGenuine(Delivery delivery) {
        String header = delivery.header(HttpHeaders.AUTHORIZATION);
        if (!StringUtils.startsWithIgnoreCase(header, SCHEME)) {
            return false;
        }
        try {
            String login = new String(
                    Base64.getDecoder().decode(header.substring(SCHEME.length()).strip()), UTF_8);
            return delivery.isSecret(login.substring(login.indexOf(':') + 1));
        } catch (IllegalArgumentException notBase64) {
            return false;
        }
    }

    @Override
    public List<Event> events(Delivery delivery) {
        JsonNode build = delivery.json().path("build");
        long number = build.path("number").asLong(-1);
        if (number < 0
                || !ENDS.contains(build.path("phase").asString(""))
                || !build.path("status").asString("").equals("SUCCESS")) {
            return List.of();
        }
        List<Source> files = build.path("artifacts")
                .propertyStream()
                .filter(file -> delivery.wants(file.getKey()))
                .flatMap(file ->
                        admission.source("url", file.getValue().path("archive").asString("")).stream())
                .toList();
        return files.isEmpty() ? List.of() : List.of(new Build(number, files));
    }

    private record Build(long number, List<Source> files) implements Event {

        @Override
        public String key() {
            return Long.toString(number);
        }

        @Override
        public String message() {
            return "Jenkins build " + number;
        }

        /** Of several files, a follower gets the one that has the name of its present one. */
        @Override
        public Optional<Announcement> announcementFor(Follower follower) {
            List<String> names = follower.interests().stream()
                    .filter(interest -> interest.getKind() != SourceKind.IMAGE)
                    .map(Interest::getPlace)
                    .toList();
            List<Source> fitting = files.stream()
                    .filter(file -> files.size() == 1 ? !names.isEmpty() : names.contains(file.getFileName()))
                    .toList();
            return fitting.size() == 1
                    ? Optional.of(new Announcement(follower.artifact(), fitting.get(0), number, null))
                    : Optional.empty();
        }
    }
}
