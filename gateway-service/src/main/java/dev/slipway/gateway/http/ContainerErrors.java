package dev.slipway.gateway.http;

import static java.util.Objects.requireNonNullElse;

import io.swagger.v3.oas.annotations.Hidden;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.boot.webmvc.error.ErrorController;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** Gives a problem for what a filter refuses before it reaches a route, such as a path with a semicolon. */
@Hidden
@RestController
final class ContainerErrors implements ErrorController {

    private final Problems problems;

    ContainerErrors(Problems problems) {
        this.problems = problems;
    }

    static ApiException refusal(int code) {
        HttpStatus status = requireNonNullElse(HttpStatus.resolve(code), HttpStatus.INTERNAL_SERVER_ERROR);
        String detail = status == HttpStatus.BAD_REQUEST
                ? "The request's path, query or headers are malformed or too long."
                : status.getReasonPhrase() + ".";
        return new ApiException(status, detail);
    }

    @RequestMapping("/error")
    void error(HttpServletRequest request, HttpServletResponse response) throws IOException {
        Object status = request.getAttribute(RequestDispatcher.ERROR_STATUS_CODE);
        problems.write(refusal(status instanceof Integer code ? code : HttpServletResponse.SC_NOT_FOUND), response);
    }
}
