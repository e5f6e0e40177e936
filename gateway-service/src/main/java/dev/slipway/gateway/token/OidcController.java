package dev.slipway.gateway.token;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Jwts;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.CallersUrl;
import dev.slipway.gateway.http.Digests;
import jakarta.servlet.http.HttpServletRequest;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.security.oauth2.server.resource.autoconfigure.OAuth2ResourceServerProperties;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseCookie;
import org.springframework.http.ResponseEntity;
import org.springframework.security.crypto.keygen.Base64StringKeyGenerator;
import org.springframework.security.crypto.keygen.StringKeyGenerator;
import org.springframework.web.bind.annotation.CookieValue;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClientException;

/**
 * Sends a browser to the OIDC issuer, and gives it a sign-in code when it comes back. What must be remembered in between
 * is in a cookie, so it may come back to any gateway.
 */
@RestController
final class OidcController {

    record Methods(boolean oidc) {}

    private static final Logger log = LoggerFactory.getLogger(OidcController.class);
    private static final String START = "/sign-in/oidc";
    private static final String CALLBACK = START + "/callback";
    private static final String COOKIE = "slipway-oidc";
    private static final Duration TIME_TO_LOG_IN = Duration.ofMinutes(15);

    /** A path and a query of this site, so that nobody is sent elsewhere with their code. */
    private static final String PAGE = "/(?!/)(?:[\\w/?&=.~*+:@-]|%\\p{XDigit}{2}){0,500}";

    private static final Pattern REMEMBERED = Pattern.compile("([\\w-]{43})(" + PAGE + ")");
    private static final Base64.Encoder BASE64 = Base64.getUrlEncoder().withoutPadding();
    private static final StringKeyGenerator VERIFIERS = new Base64StringKeyGenerator(BASE64, 32);

    private final @Nullable Issuer issuer;
    private final Jwts jwts;
    private final SignIns signIns;

    OidcController(SignInSettings settings, OAuth2ResourceServerProperties oidc, Jwts jwts, SignIns signIns) {
        this.issuer = Issuer.of(settings.oidc(), oidc.getJwt()).orElse(null);
        this.jwts = jwts;
        this.signIns = signIns;
    }

    @GetMapping("/sign-in/methods")
    Methods methods() {
        return new Methods(issuer != null);
    }

    /** @param to the page to show afterwards */
    @GetMapping(START)
    ResponseEntity<Void> start(@RequestParam(defaultValue = "/") String to, HttpServletRequest http) {
        String page = to.matches(PAGE) ? to : "/";
        String verifier = VERIFIERS.generateKey();
        try {
            URI login = issuer().authorization(callbackOf(http), stateOf(verifier), sha256(verifier));
            return redirect(login, cookie(verifier + page, TIME_TO_LOG_IN, http));
        } catch (RestClientException e) {
            log.warn("The OIDC issuer gives no address to log in at: {}", e.getMessage());
            return back(page, "refused=issuer", http);
        }
    }

    @GetMapping(CALLBACK)
    ResponseEntity<Void> finish(
            @RequestParam(required = false) @Nullable String code,
            @RequestParam(defaultValue = "") String state,
            @CookieValue(name = COOKIE, defaultValue = "") String cookie,
            HttpServletRequest http) {
        Matcher remembered = REMEMBERED.matcher(cookie);
        if (!remembered.matches() || !state.equals(stateOf(remembered.group(1)))) {
            return back("/", "refused=expired", http);
        }
        String page = remembered.group(2);
        if (code == null) {
            return back(page, "refused=denied", http);
        }
        try {
            Caller caller = jwts.identify(issuer().idToken(code, callbackOf(http), remembered.group(1)));
            return back(page, "code=" + signIns.createCode(caller).code(), http);
        } catch (RestClientException e) {
            log.warn("The OIDC issuer gives no ID token: {}", e.getMessage());
            return back(page, "refused=issuer", http);
        } catch (ApiException e) {
            log.warn("A sign-in through OIDC was refused: {}", e.getMessage());
            return back(page, e.status() == HttpStatus.FORBIDDEN ? "refused=role" : "refused=gateway", http);
        }
    }

    private Issuer issuer() {
        if (issuer == null) {
            throw ApiException.notFound("This gateway has no slipway.gateway.sign-in.oidc.client-id.");
        }
        return issuer;
    }

    private static ResponseEntity<Void> back(String page, String fragment, HttpServletRequest http) {
        return redirect(URI.create(page + "#" + fragment), cookie("", Duration.ZERO, http));
    }

    private static ResponseEntity<Void> redirect(URI to, ResponseCookie cookie) {
        return ResponseEntity.status(HttpStatus.SEE_OTHER)
                .location(to)
                .header(HttpHeaders.SET_COOKIE, cookie.toString())
                .build();
    }

    private static ResponseCookie cookie(String value, Duration lifetime, HttpServletRequest http) {
        return ResponseCookie.from(COOKIE, URLEncoder.encode(value, UTF_8))
                .path(START)
                .maxAge(lifetime)
                .httpOnly(true)
                .secure(callbackOf(http).startsWith("https:"))
                .sameSite("Lax")
                .build();
    }

    private static String callbackOf(HttpServletRequest http) {
        return CallersUrl.of(http).path(CALLBACK).toUriString();
    }

    /** Ties the issuer's answer to the browser that asked. */
    private static String stateOf(String verifier) {
        return sha256("state " + verifier);
    }

    private static String sha256(String text) {
        return BASE64.encodeToString(Digests.start().digest(text.getBytes(UTF_8)));
    }
}
