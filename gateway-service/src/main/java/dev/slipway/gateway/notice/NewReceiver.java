package dev.slipway.gateway.notice;

import dev.slipway.gateway.http.JsonFields;
import dev.slipway.schemas.notice.Format;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a caller asks for.
 *
 * @param environments patterns; null for those of the caller's token
 * @param format {@code json} or {@code slack}; null to go by the URL
 */
record NewReceiver(
        String url,
        List<String> events,
        @Nullable List<String> environments,
        @Nullable String format) {
    private static final Pattern ANY = Pattern.compile("\\P{C}{1,2000}");

    private static final Pattern FORMAT = Pattern.compile("(?i)json|slack");
    private static final List<String> EVENTS = Stream.of(Event.Kind.values())
            .filter(kind -> kind != Event.Kind.RECEIVER_TEST)
            .map(Event.Kind::spelling)
            .toList();

    static NewReceiver read(byte[] body, ReceiverAddresses addresses) {
        var fields = new JsonFields(body, List.of("url", "events", "environments", "format"));
        var asked = new NewReceiver(
                fields.text("url", ANY, "a URL").strip(),
                fields.texts("events", ANY, "an event such as deployment.failed"),
                fields.has("environments") ? fields.environments() : null,
                fields.optionalText("format", FORMAT, "json or slack").orElse(null));
        asked.events.stream()
                .filter(event -> !event.isEmpty() && !EVENTS.contains(event))
                .forEach(event -> fields.fault(
                        "events", "unknown event '" + event + "'; expected one of " + String.join(", ", EVENTS)));
        fields.check();
        asked.obstacle(addresses).ifPresent(obstacle -> fields.fault("url", obstacle));
        fields.check();
        return asked;
    }

    URI uri() {
        return URI.create(url);
    }

    String origin() {
        return uri().getScheme() + "://" + uri().getAuthority();
    }

    Format chosenFormat() {
        return (format == null ? "hooks.slack.com".equalsIgnoreCase(uri().getHost()) : format.equalsIgnoreCase("slack"))
                ? Format.SLACK
                : Format.JSON;
    }

    /** The URL is not repeated, since it may be a credential. */
    private Optional<String> obstacle(ReceiverAddresses addresses) {
        try {
            var uri = new URI(url);
            boolean https = "https".equalsIgnoreCase(uri.getScheme());
            if (!(https || "http".equalsIgnoreCase(uri.getScheme()))
                    || uri.getHost() == null
                    || uri.getPort() > 0xffff) {
                return Optional.of("expected a URL such as https://host/path");
            } else if (uri.getUserInfo() != null) {
                return Optional.of("expected a URL without a login; a receiver knows a delivery by its signature");
            }
            addresses.resolve(uri.getHost(), uri.getPort() >= 0 ? uri.getPort() : https ? 443 : 80);
            return Optional.empty();
        } catch (URISyntaxException e) {
            return Optional.of("expected a URL such as https://host/path");
        } catch (ReceiverAddresses.Forbidden e) {
            return Optional.of(String.valueOf(e.getMessage()));
        } catch (UnknownHostException notYet) {
            // The rules are applied again at each delivery.
            return Optional.empty();
        }
    }
}
