package dev.slipway.gateway.monitor;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.usage.Usages;
import dev.slipway.telemetry.Meters;
import org.springframework.http.HttpHeaders;
import org.springframework.http.ResponseEntity;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The metrics count what is in all environments, so a token for only some of them does not get them. */
@RestController
final class MetricsController {

    private final Meters meters;

    private final Usages usages;

    MetricsController(Meters meters, Usages usages) {
        this.usages = usages;
        this.meters = meters;
    }

    @GetMapping(Meters.PATH)
    ResponseEntity<String> scrape(
            @AuthenticationPrincipal Caller caller, @RequestParam(defaultValue = "false") boolean linkedUsage) {
        caller.require(Permission.READ);
        if (!caller.seesEverything()) {
            throw ApiException.forbidden("The metrics need a token for all environments.");
        }
        if (linkedUsage) {
            usages.ask();
        }
        return ResponseEntity.ok()
                .header(HttpHeaders.CONTENT_TYPE, Meters.CONTENT_TYPE)
                .body(meters.scrape());
    }
}
