package dev.slipway.gateway.token;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.springframework.boot.security.oauth2.server.resource.autoconfigure.OAuth2ResourceServerProperties;
import org.springframework.http.MediaType;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.util.LinkedMultiValueMap;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestClientException;
import org.springframework.web.util.UriComponentsBuilder;
import tools.jackson.databind.JsonNode;

/** The OIDC issuer's side of the authorization code flow, with PKCE. Its methods throw {@link RestClientException}. */
final class Issuer {

    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final String uri;
    private final String clientId;
    private final SignInSettings.Oidc settings;
    private final RestClient http;

    private Issuer(String uri, String clientId, SignInSettings.Oidc settings) {
        this.uri = uri;
        this.clientId = clientId;
        this.settings = settings;
        var requests = new JdkClientHttpRequestFactory(HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .connectTimeout(PATIENCE)
                .build());
        requests.setReadTimeout(PATIENCE);
        http = RestClient.builder().requestFactory(requests).build();
    }

    /** Empty unless the settings name a client. */
    static Optional<Issuer> of(SignInSettings.Oidc settings, OAuth2ResourceServerProperties.Jwt jwt) {
        String clientId = settings.clientId();
        if (clientId == null) {
            return Optional.empty();
        } else if (jwt.getIssuerUri() == null || !jwt.getAudiences().contains(clientId)) {
            throw new IllegalArgumentException(
                    "slipway.gateway.sign-in.oidc.client-id needs"
                            + " spring.security.oauth2.resourceserver.jwt.issuer-uri, and must be one of the audiences beside that");
        }
        return Optional.of(new Issuer(jwt.getIssuerUri(), clientId, settings));
    }

    /** Where to send a browser. */
    URI authorization(String redirectUri, String state, String challenge) {
        return UriComponentsBuilder.fromUriString(endpoint("authorization_endpoint"))
                .query("response_type=code&client_id={client}&scope={scope}&redirect_uri={redirect}&state={state}"
                        + "&code_challenge={challenge}&code_challenge_method=S256")
                .build(clientId, String.join(" ", settings.scopes()), redirectUri, state, challenge);
    }

    /** Trades the code that the browser has brought back. */
    String idToken(String code, String redirectUri, String verifier) {
        var form = new LinkedMultiValueMap<String, String>();
        form.setAll(Map.of(
                "grant_type", "authorization_code",
                "code", code,
                "redirect_uri", redirectUri,
                "client_id", clientId,
                "code_verifier", verifier));
        RestClient.RequestBodySpec request = http.post()
                .uri(URI.create(endpoint("token_endpoint")))
                .contentType(MediaType.APPLICATION_FORM_URLENCODED)
                .headers(headers -> Optional.ofNullable(settings.clientSecret())
                        // RFC 6749, 2.3.1, has both encoded first.
                        .ifPresent(secret -> headers.setBasicAuth(
                                URLEncoder.encode(clientId, UTF_8), URLEncoder.encode(secret, UTF_8))))
                .body(form);
        return field(request, "id_token");
    }

    private String endpoint(String name) {
        return field(
                http.get().uri(URI.create(uri.replaceFirst("/$", "") + "/.well-known/openid-configuration")), name);
    }

    private static String field(RestClient.RequestHeadersSpec<?> request, String name) {
        return Optional.ofNullable(request.retrieve().body(JsonNode.class))
                .flatMap(answer -> answer.path(name).stringValueOpt())
                .orElseThrow(() -> new RestClientException("its answer has no " + name));
    }
}
