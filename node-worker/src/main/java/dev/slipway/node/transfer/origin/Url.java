package dev.slipway.node.transfer.origin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.net.PercentCodec;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP URL whose path and query stay as they were written. {@code java.net.URI} refuses characters that signed URLs
 * do contain, and any re-encoding would break the signature.
 *
 * @param host in lower case, and without brackets
 * @param login {@code user:password}, decoded
 * @param target the path and the query
 */
public record Url(String scheme, @Nullable String login, String host, int port, String target) {

    private static final Pattern ABSOLUTE = Pattern.compile(
            "(?<scheme>https?)://((?<login>[^/?#]*)@)?(\\[(?<ipv6>[0-9a-f:.]+)]|(?<host>[a-z0-9._-]+))"
                    + "(:(?<port>\\d{1,5})?)?(?<target>[/?][^#]*)?(#.*)?",
            Pattern.CASE_INSENSITIVE | Pattern.DOTALL);
    private static final Pattern HAS_SCHEME = Pattern.compile("[A-Za-z][A-Za-z0-9+.-]*:");

    /** Empty unless the text is an http or https URL. */
    public static Optional<Url> parse(String text) {
        Matcher url = ABSOLUTE.matcher(text.strip());
        if (!url.matches()) {
            return Optional.empty();
        }
        String scheme = url.group("scheme").toLowerCase(Locale.ROOT);
        String host = url.group("ipv6") == null ? url.group("host") : url.group("ipv6");
        int port = url.group("port") == null ? defaultPort(scheme) : Integer.parseInt(url.group("port"));
        String target = url.group("target") == null ? "" : sendable(url.group("target"), UTF_8);
        return port > 0xFFFF
                ? Optional.empty()
                : Optional.of(new Url(
                        scheme,
                        decodedLogin(url.group("login")),
                        host.toLowerCase(Locale.ROOT),
                        port,
                        target.startsWith("/") ? target : "/" + target));
    }

    public boolean isSameSite(Url other) {
        return scheme.equals(other.scheme) && host.equals(other.host) && port == other.port;
    }

    /** With more path, and with its query if that brings none. */
    public Url below(String more) {
        String query = more.contains("?") ? "" : target.substring(path().length());
        return new Url(scheme, login, host, port, path().replaceFirst("/+$", "") + more + query);
    }

    /** Where a {@code Location} header leads from here. */
    Optional<Url> resolve(String header) {
        // A header's bytes arrive as one character each.
        String location = sendable(header.strip(), ISO_8859_1);
        if (HAS_SCHEME.matcher(location).lookingAt()) {
            return parse(location);
        } else if (location.startsWith("//")) {
            return parse(scheme + ":" + location);
        } else if (location.startsWith("/")) {
            return parse(site() + location);
        } else if (location.startsWith("?")) {
            return parse(site() + path() + location);
        }
        String relative = location.split("[?#]", 2)[0];
        String folder = path().substring(0, path().lastIndexOf('/') + 1);
        return parse(site() + withoutDots(folder + relative) + location.substring(relative.length()));
    }

    String path() {
        return target.split("\\?", 2)[0];
    }

    /** Leaves a default port out, because a signature may cover the {@code Host} header. */
    HttpHost httpHost() {
        return new HttpHost(scheme, host, port == defaultPort(scheme) ? -1 : port);
    }

    /** Without the login and the query. */
    @Override
    public String toString() {
        return site() + path();
    }

    private String site() {
        String name = host.contains(":") ? "[" + host + "]" : host;
        return scheme + "://" + name + (port == defaultPort(scheme) ? "" : ":" + port);
    }

    private static int defaultPort(String scheme) {
        return scheme.equals("https") ? 443 : 80;
    }

    private static @Nullable String decodedLogin(@Nullable String login) {
        if (login == null || login.isEmpty()) {
            return null;
        }
        return PercentCodec.decode(login.contains(":") ? login : login + ":", UTF_8);
    }

    /** Encodes only what a request line cannot carry. */
    private static String sendable(String text, Charset charset) {
        var result = new StringBuilder();
        for (byte b : text.getBytes(charset)) {
            result.append(b > ' ' && b < 0x7F ? String.valueOf((char) b) : "%%%02X".formatted(b));
        }
        return result.toString();
    }

    private static String withoutDots(String path) {
        Deque<String> kept = new ArrayDeque<>();
        for (String segment : path.substring(1).split("/", -1)) {
            if (segment.equals("..")) {
                kept.pollLast();
            } else if (!segment.equals(".")) {
                kept.addLast(segment);
            }
        }
        return "/" + String.join("/", kept);
    }
}
