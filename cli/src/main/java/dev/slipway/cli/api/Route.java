package dev.slipway.cli.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import org.jspecify.annotations.Nullable;

/** A path under {@code /v1} with its query. Whatever goes in is escaped. */
public record Route(String path, String query) {

    public static Route of(String... segments) {
        return new Route("/v1", "").then(segments);
    }

    public static Route environment(String name) {
        return of("environments", name);
    }

    public static Route deployment(String id) {
        return of("deployments", id);
    }

    public Route then(String... segments) {
        StringBuilder longer = new StringBuilder(path);
        for (String segment : segments) {
            if (segment.isBlank() || segment.equals(".") || segment.equals("..") || segment.contains("/")) {
                throw new CommandFailedException("expected a name or an ID, found '" + segment + "'");
            }
            longer.append('/').append(escape(segment).replace("%3A", ":"));
        }
        return new Route(longer.toString(), query);
    }

    /** Adds a parameter, unless its value is null. */
    public Route with(String name, @Nullable Object value) {
        return value == null
                ? this
                : new Route(path, query + (query.isEmpty() ? "?" : "&") + name + "=" + escape(value.toString()));
    }

    public Route withFlag(String name, boolean set) {
        return set ? with(name, true) : this;
    }

    private static String escape(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }
}
