package dev.slipway.origin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.trust.HostPattern;
import java.net.InetAddress;
import java.net.MalformedURLException;
import java.net.URL;
import java.nio.charset.Charset;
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

    /** A password may hold an {@code @}, which {@link URL} does not expect. */
    private static final Pattern LOGIN = Pattern.compile("(?<=^\\w{4,5}://)([^/?#]*)@");

    private static final Pattern HOST = Pattern.compile("[a-z0-9._-]+|\\[[0-9a-f:.]+]");

    /** Empty unless the text is an http or https URL. */
    public static Optional<Url> parse(String text) {
        return parse(null, text);
    }

    public boolean isSameSite(Url other) {
        return scheme.equals(other.scheme) && host.equals(other.host) && port == other.port;
    }

    /** By its spelling alone. */
    public boolean isLoopback() {
        return host.equals("localhost")
                || HostPattern.literal(host)
                        .filter(InetAddress::isLoopbackAddress)
                        .isPresent();
    }

    /** With more path, and with its query if that brings none. */
    public Url below(String more) {
        String query = more.contains("?") ? "" : target.substring(path().length());
        return new Url(scheme, login, host, port, path().replaceFirst("/+$", "") + more + query);
    }

    /** Where a {@code Location} header leads from here. */
    public Optional<Url> resolve(String header) {
        // A header's bytes arrive as one character each.
        String location = sendable(header.strip(), ISO_8859_1);
        // URL would drop the last segment before a query.
        return parse(site() + target, location.startsWith("?") ? path() + location : location);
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

    private static Optional<Url> parse(@Nullable String base, String text) {
        Matcher login = LOGIN.matcher(text.strip());
        String written = login.find() ? login.group(1) : null;
        try {
            var url = new URL(base == null ? null : new URL(base), login.replaceFirst(""));
            String host = url.getHost().toLowerCase(Locale.ROOT);
            // URL keeps a redirect's steps above the root.
            String target =
                    sendable(base == null ? url.getFile() : url.getFile().replaceFirst("^(/\\.\\.(?=/))+", ""), UTF_8);
            return url.getProtocol().matches("https?") && HOST.matcher(host).matches() && url.getPort() <= 0xFFFF
                    ? Optional.of(new Url(
                            url.getProtocol(),
                            decodedLogin(written),
                            host.replaceAll("[\\[\\]]", ""),
                            url.getPort() < 0 ? url.getDefaultPort() : url.getPort(),
                            target.startsWith("/") ? target : "/" + target))
                    : Optional.empty();
        } catch (MalformedURLException e) {
            return Optional.empty();
        }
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
}
