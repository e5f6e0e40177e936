package dev.slipway.gateway.http;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.slipway.model.Fault;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The body of every refusal, as RFC 9457 lays it out.
 *
 * @param id set on a 503 whose request may have been taken all the same
 * @param limit set on a 429, to the name of the setting that was reached
 */
public record Problem(
        String title,
        int status,
        String detail,
        List<Fault> errors,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String id,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String limit) {}
