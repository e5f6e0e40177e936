package dev.slipway.gateway.access;

import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.Limit;
import dev.slipway.gateway.settings.GatewaySettings;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.springframework.security.core.Authentication;
import org.springframework.stereotype.Component;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Holds each token to its rate of requests, before a route has read a body or done anything. */
@Component
public final class RateGate implements HandlerInterceptor, WebMvcConfigurer {

    private static final int REMEMBERED_TOKENS = 10_000;

    private final int perSecond;
    private final Buckets buckets;

    RateGate(GatewaySettings settings) {
        perSecond = settings.limits().requestsPerSecond();
        buckets = new Buckets(
                Math.max(1, perSecond), settings.limits().requestBurst(), REMEMBERED_TOKENS, System::nanoTime);
    }

    @Override
    public void addInterceptors(InterceptorRegistry registry) {
        if (perSecond > 0) {
            registry.addInterceptor(this).order(-1).addPathPatterns("/v1/**");
        }
    }

    @Override
    public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler) {
        if (request.getDispatcherType() == DispatcherType.REQUEST
                && request.getUserPrincipal() instanceof Authentication known
                && known.getPrincipal() instanceof Caller caller) {
            admit(caller);
        }
        return true;
    }

    public void admit(Caller caller) {
        // Nodes without a link share one credential, so any rate would be too low for some fleet.
        if (perSecond > 0
                && (caller.role() != Permission.NODE || caller.isLinkedNode())
                && !buckets.take(caller.account())) {
            throw ApiException.tooMany(
                    Limit.REQUESTS_PER_SECOND,
                    "The token of %s is over its limit of %d requests a second. Nothing was changed."
                            .formatted(caller.subject(), perSecond));
        }
    }
}
