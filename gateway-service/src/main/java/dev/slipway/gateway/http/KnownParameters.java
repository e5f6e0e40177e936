package dev.slipway.gateway.http;

import dev.slipway.model.Fault;
import dev.slipway.model.Suggestions;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.springframework.core.MethodParameter;
import org.springframework.format.FormatterRegistry;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Refuses a query that a route would partly ignore, so that a misspelt or empty {@code dryRun} never deploys. */
@Component
final class KnownParameters implements HandlerInterceptor, WebMvcConfigurer {

    @Override
    public void addInterceptors(InterceptorRegistry registry) {
        registry.addInterceptor(this).addPathPatterns("/v1/**");
    }

    /** A parameter that is given once is one value, commas and all. */
    @Override
    public void addFormatters(FormatterRegistry registry) {
        registry.removeConvertible(String.class, Collection.class);
    }

    @Override
    public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler) {
        if (request.getQueryString() == null || !(handler instanceof HandlerMethod route)) {
            return true;
        }
        Map<String, Class<?>> taken = parametersOf(route);
        List<Fault> faults = new ArrayList<>();
        queryOf(request).forEach((name, values) -> {
            Class<?> type = taken.get(name);
            if (type == null) {
                faults.add(new Fault(name, null, unknown(name, taken.keySet())));
            } else if (values.length > 1 && type != List.class) {
                faults.add(new Fault(name, null, "expected one value and found " + values.length));
            } else if (values[0].isBlank() && type != String.class) {
                faults.add(new Fault(name, null, "expected a value and found none"));
            }
        });
        if (!faults.isEmpty()) {
            String names = faults.stream().map(Fault::path).collect(Collectors.joining(", "));
            throw new ApiException(HttpStatus.BAD_REQUEST, "The query has a bad parameter: " + names + ".", faults);
        }
        return true;
    }

    private static Map<String, String[]> queryOf(HttpServletRequest request) {
        try {
            return request.getParameterMap();
        } catch (IllegalStateException e) {
            throw ApiException.badParameter("query", "expected name=value pairs in percent-encoded UTF-8");
        }
    }

    private static Map<String, Class<?>> parametersOf(HandlerMethod route) {
        Map<String, Class<?>> taken = new LinkedHashMap<>();
        for (MethodParameter parameter : route.getMethodParameters()) {
            RequestParam query = parameter.getParameterAnnotation(RequestParam.class);
            if (query != null) {
                taken.put(
                        query.name().isEmpty() ? parameter.getParameter().getName() : query.name(),
                        parameter.getParameterType());
            }
        }
        return taken;
    }

    private static String unknown(String name, Set<String> taken) {
        String hint = Suggestions.nearest(name, taken)
                .map(nearest -> "did you mean '" + nearest + "'?")
                .orElse(taken.isEmpty() ? "it takes none" : "it takes " + String.join(", ", taken));
        return "this route takes no parameter '" + name + "'; " + hint;
    }
}
