package dev.slipway.orchestrator;

import dev.slipway.telemetry.Meters;
import org.springframework.http.HttpHeaders;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Asks for no token: the port is for the cluster's own use, and no metric names an environment or a deployment. */
@RestController
final class MetricsController {

    private final Meters meters;

    MetricsController(Meters meters) {
        this.meters = meters;
    }

    @GetMapping(Meters.PATH)
    ResponseEntity<String> scrape() {
        return ResponseEntity.ok()
                .header(HttpHeaders.CONTENT_TYPE, Meters.CONTENT_TYPE)
                .body(meters.scrape());
    }
}
