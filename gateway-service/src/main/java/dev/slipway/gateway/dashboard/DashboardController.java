package dev.slipway.gateway.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.Digests;
import java.io.IOException;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.core.io.Resource;
import org.springframework.http.CacheControl;
import org.springframework.http.MediaType;
import org.springframework.http.MediaTypeFactory;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** The files hold no data, so they need no token. */
@RestController
final class DashboardController {

    private static final Pattern IMPORT_MAP =
            Pattern.compile("<script type=\"importmap\">(.*?)</script>", Pattern.DOTALL);

    private static final String POLICY = "default-src 'none'; img-src 'self'; connect-src 'self'; "
            + "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; ";

    /** With Trusted Types required and no policy allowed, the browser refuses to turn any string into markup. */
    private static final String STRICT = "style-src 'self'; require-trusted-types-for 'script'; trusted-types 'none'; ";

    /** The terminal emulator writes style sheets of its own, so it has a page to itself. */
    private static final String FOR_THE_TERMINAL = "style-src 'self' 'unsafe-inline'; ";

    private final DashboardFiles files;

    DashboardController(DashboardFiles files) {
        this.files = files;
    }

    /** Every address in the dashboard gets the same page, which routes in the browser. */
    @GetMapping({
        "/",
        "/environments/**",
        "/deployments/**",
        "/nodes/**",
        "/deploy",
        "/notifications",
        "/audit",
        "/fleet",
        "/tokens"
    })
    ResponseEntity<String> page() throws IOException {
        return pageWith(STRICT);
    }

    @GetMapping("/terminal")
    ResponseEntity<String> terminal() throws IOException {
        return pageWith(FOR_THE_TERMINAL);
    }

    private ResponseEntity<String> pageWith(String rules) throws IOException {
        // Browsers hash a script with its line ends normalised, and a checkout may have changed them.
        String page = files.page().getContentAsString(UTF_8).replace("\r\n", "\n");
        return revalidated(page, MediaType.TEXT_HTML)
                .header("Content-Security-Policy", POLICY + rules + "script-src 'self' " + importMapSource(page))
                .header("Referrer-Policy", "no-referrer")
                .body(page);
    }

    @GetMapping("/assets/{*path}")
    ResponseEntity<String> asset(@PathVariable String path) throws IOException {
        String name = path.replaceFirst("^/", "");
        Resource file = files.asset(name).orElseThrow(() -> ApiException.notFound("The dashboard has no such file."));
        String text = file.getContentAsString(UTF_8);
        return revalidated(text, MediaTypeFactory.getMediaType(name).orElseThrow())
                .body(text);
    }

    /** Browsers ask again each time, so that an upgrade never leaves them with a mix of old and new modules. */
    private static ResponseEntity.BodyBuilder revalidated(String content, MediaType type) {
        return ResponseEntity.ok()
                .contentType(new MediaType(type, UTF_8))
                .cacheControl(CacheControl.noCache())
                .eTag(Digests.of(content));
    }

    /** An import map has to be inline, so the policy admits it by its hash. */
    private static String importMapSource(String page) {
        Matcher map = IMPORT_MAP.matcher(page);
        if (!map.find()) {
            throw new IllegalStateException("The dashboard's page has no import map");
        }
        return "'sha256-"
                + Base64.getEncoder()
                        .encodeToString(Digests.start().digest(map.group(1).getBytes(UTF_8))) + "'";
    }
}
