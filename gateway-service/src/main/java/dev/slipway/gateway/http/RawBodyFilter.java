package dev.slipway.gateway.http;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;
import org.springframework.web.filter.OncePerRequestFilter;

/** Keeps a body from being read as form parameters. curl labels a plan as a form unless it is told otherwise. */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE)
final class RawBodyFilter extends OncePerRequestFilter {

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        // A servlet container leaves the body alone once its stream has been asked for.
        request.getInputStream();
        chain.doFilter(request, response);
    }
}
