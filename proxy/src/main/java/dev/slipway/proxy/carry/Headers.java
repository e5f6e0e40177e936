package dev.slipway.proxy.carry;

import io.netty.handler.codec.http.HttpHeaderValidationUtil;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Which headers cross the proxy. */
final class Headers {
    /** They describe one connection, or the proxy writes them itself. */
    private static final Set<String> NEVER_COPIED = Set.of(
            "connection",
            "keep-alive",
            "proxy-connection",
            "proxy-authenticate",
            "proxy-authorization",
            "te",
            "transfer-encoding",
            "upgrade",
            "http2-settings",
            "host",
            "expect",
            "cookie");

    private Headers() {}

    /** HTTP/2 can carry what would end a line in HTTP/1.1, and so begin another request. */
    static boolean fitHttp1(HttpServerRequest request) {
        return request.version() != HttpVersion.HTTP_2
                || (request.uri().chars().allMatch(c -> c > ' ' && c != 0x7F)
                        && request.headers().entries().stream()
                                .allMatch(header ->
                                        HttpHeaderValidationUtil.validateValidHeaderValue(header.getValue()) < 0));
    }

    /** What a caller says about who it is gets replaced with what the proxy has seen. */
    static void forward(HttpServerRequest request, MultiMap to) {
        copy(request.headers(), to, Headers::tellsWhoCalled);
        // HTTP/2 may split it, and HTTP/1.1 must not.
        List<String> cookies = request.headers().getAll(HttpHeaders.COOKIE);
        if (!cookies.isEmpty()) {
            to.set(HttpHeaders.COOKIE, String.join("; ", cookies));
        }
        if (request.headers().contains("te", "trailers", true)) {
            to.set("te", "trailers");
        }
        String caller = request.remoteAddress().hostAddress();
        to.set("x-forwarded-for", caller)
                .set("x-real-ip", caller)
                .set("x-forwarded-proto", request.isSSL() ? "https" : "http")
                .set("x-forwarded-port", Integer.toString(request.localAddress().port()));
        if (request.authority() != null) {
            to.set("x-forwarded-host", request.authority().toString());
        }
    }

    static void backward(MultiMap from, MultiMap to) {
        copy(from, to, name -> false);
    }

    private static void copy(MultiMap from, MultiMap to, Predicate<String> unwanted) {
        List<String> ofTheConnection = from.getAll(HttpHeaders.CONNECTION).stream()
                .flatMap(names -> Stream.of(names.toLowerCase(Locale.ROOT).split(",")))
                .map(String::strip)
                // Without its length, a body would be read as the next message.
                .filter(name -> !name.equals("content-length"))
                .toList();
        from.forEach((written, value) -> {
            String name = written.toLowerCase(Locale.ROOT);
            if (!NEVER_COPIED.contains(name)
                    && !ofTheConnection.contains(name)
                    && !name.startsWith(":")
                    && !unwanted.test(name)) {
                to.add(written, value);
            }
        });
    }

    /** CGI and its heirs read an underscore as a hyphen. */
    private static boolean tellsWhoCalled(String name) {
        String plain = name.replace('_', '-');
        return plain.startsWith("x-forwarded-") || plain.equals("forwarded") || plain.equals("x-real-ip");
    }
}
