package dev.slipway.gateway.view;

import dev.slipway.gateway.copy.Freshness;
import dev.slipway.gateway.disk.RoomForWork;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.Problems;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.springframework.http.HttpMethod;
import org.springframework.stereotype.Component;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Catches the copy up before a route runs. While Kafka is away it lets reads through, marked stale, and no writes. */
@Component
final class FreshnessGate implements HandlerInterceptor, WebMvcConfigurer {

    private final ViewCopy copy;
    private final RoomForWork room;

    FreshnessGate(ViewCopy copy, RoomForWork room) {
        this.copy = copy;
        this.room = room;
    }

    @Override
    public void addInterceptors(InterceptorRegistry registry) {
        registry.addInterceptor(this)
                .order(1)
                .addPathPatterns("/v1/**", "/hooks/**")
                .excludePathPatterns("/v1/blobs/**", "/v1/builds/**", "/v1/deltas/*", "/v1/whoami", "/v1/openapi.json");
    }

    @Override
    public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler) {
        if (request.getDispatcherType() != DispatcherType.REQUEST) {
            return true;
        }
        Freshness freshness = copy.catchUpFor(request);
        if (freshness == Freshness.BEHIND) {
            throw ApiException.unavailable("This gateway has not caught up with Kafka yet. Nothing was changed.");
        }
        if (freshness == Freshness.STALE) {
            if (!HttpMethod.GET.matches(request.getMethod()) && !HttpMethod.HEAD.matches(request.getMethod())) {
                // A full disk is the likelier cause, and the one that somebody has to mend.
                room.require();
                throw ApiException.unavailable("Kafka is away. Nothing was changed.");
            }
            response.setHeader(Problems.STALE_HEADER, "true");
        }
        return true;
    }
}
