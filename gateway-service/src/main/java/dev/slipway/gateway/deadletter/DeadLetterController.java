package dev.slipway.gateway.deadletter;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.Page;
import dev.slipway.gateway.http.PageBuilder;
import dev.slipway.gateway.http.Paging;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** A dead letter may hold the plan of any environment, and its reason may quote one, so only an admin of all sees them. */
@Tag(name = "Dead letters")
@RestController
@RequestMapping(path = "/v1/dead-letters", produces = APPLICATION_JSON_VALUE)
final class DeadLetterController {

    private final DeadLetters letters;

    DeadLetterController(DeadLetters letters) {
        this.letters = letters;
    }

    @Operation(summary = "List the records that the orchestrator could not read or apply, newest first")
    @GetMapping
    Page<DeadLetterJson> listDeadLetters(
            @AuthenticationPrincipal Caller caller,
            @RequestParam(defaultValue = Paging.DEFAULT_LIMIT) int limit,
            @RequestParam(required = false) @Nullable String cursor) {
        caller.requireAdminOfEverything();
        Paging paging = Paging.of(limit, cursor);
        var page = new PageBuilder<DeadLetterJson>(paging);
        for (DeadLetterJson letter : letters.before(lastSeen(paging), paging.limit() + 1)) {
            if (!page.offer(Long.toString(letter.id()), letter.reason().length(), () -> letter)) {
                break;
            }
        }
        return page.build();
    }

    @Operation(summary = "Read a dead letter, with the record's value")
    @GetMapping("/{id}")
    DeadLetterJson.WithValue getDeadLetter(@AuthenticationPrincipal Caller caller, @PathVariable String id) {
        caller.requireAdminOfEverything();
        return idIn(id).flatMap(letters::find)
                .orElseThrow(() -> ApiException.notFound("There is no dead letter with that ID."));
    }

    private static long lastSeen(Paging paging) {
        return paging.after().isEmpty()
                ? Long.MAX_VALUE
                : idIn(paging.after())
                        .orElseThrow(() -> ApiException.badParameter(
                                "cursor", "expected the value of `next` from an earlier page"));
    }

    private static Optional<Long> idIn(String text) {
        return text.matches("\\d{1,18}") ? Optional.of(Long.parseLong(text)) : Optional.empty();
    }
}
