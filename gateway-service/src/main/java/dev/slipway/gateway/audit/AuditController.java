package dev.slipway.gateway.audit;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.http.Page;
import dev.slipway.gateway.http.Paging;
import dev.slipway.gateway.view.AuditEntries;
import dev.slipway.schemas.request.AuditEntry;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Audit")
@RestController
final class AuditController {
    @Schema(name = "AuditEntry")
    record EntryJson(
            Instant time,
            String subject,
            String action,
            @Nullable String environment,
            @Nullable String target,
            @Nullable String detail) {}

    private final AuditEntries entries;

    AuditController(AuditEntries entries) {
        this.entries = entries;
    }

    @Operation(summary = "List who has changed what, newest first. `action` may also be one of its two words")
    @GetMapping(path = "/v1/audit", produces = APPLICATION_JSON_VALUE)
    Page<EntryJson> listAuditEntries(
            @AuthenticationPrincipal Caller caller,
            @RequestParam(required = false) @Nullable String environment,
            @RequestParam(required = false) @Nullable String subject,
            @RequestParam(required = false) @Nullable String action,
            @RequestParam(defaultValue = Paging.DEFAULT_LIMIT) int limit,
            @RequestParam(required = false) @Nullable String cursor) {
        caller.require(Permission.DEPLOY);
        return entries.page(
                        entry -> isVisible(entry, caller)
                                && (environment == null || environment.equals(entry.getEnvironment()))
                                && (subject == null || subject.equals(entry.getSubject()))
                                && (action == null || ("." + entry.getAction() + ".").contains("." + action + ".")),
                        Paging.of(limit, cursor))
                .map(entry -> new EntryJson(
                        entry.getTime(),
                        entry.getSubject(),
                        entry.getAction(),
                        entry.getEnvironment(),
                        entry.getTarget(),
                        entry.getDetail()));
    }

    private static boolean isVisible(AuditEntry entry, Caller caller) {
        return entry.getEnvironment() == null
                ? caller.role() == Permission.ADMIN && caller.seesEverything()
                : caller.sees(entry.getEnvironment());
    }
}
