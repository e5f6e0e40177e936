package dev.slipway.gateway.http;

import jakarta.servlet.http.HttpServletRequest;
import org.springframework.web.servlet.support.ServletUriComponentsBuilder;
import org.springframework.web.util.UriComponentsBuilder;

/** The gateway's URL as a caller has reached it. */
public final class CallersUrl {

    private CallersUrl() {}

    public static UriComponentsBuilder of(HttpServletRequest http) {
        ServletUriComponentsBuilder url = ServletUriComponentsBuilder.fromContextPath(http);
        // Only the caller can be misled by this header, so it needs no trusted proxy.
        return "https".equals(http.getHeader("X-Forwarded-Proto")) ? url.scheme("https") : url;
    }
}
