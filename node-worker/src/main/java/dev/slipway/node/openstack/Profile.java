package dev.slipway.node.openstack;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.origin.Url;
import dev.slipway.schemas.status.ErrorCode;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;
import org.springframework.boot.ssl.pem.PemSslStoreDetails;
import tools.jackson.databind.JsonNode;

/** One entry of clouds.yaml. */
record Profile(JsonNode entry) {

    private static final Set<String> OPEN = Set.of("none", "noauth");
    private static final Set<String> PASSWORD = Set.of("password", "v3password");
    private static final String APPLICATION = "v3applicationcredential";

    /** Refuses what would otherwise be left out in silence. */
    void check() throws StepFailure {
        if (!OPEN.contains(type()) && !PASSWORD.contains(type()) && !type().equals(APPLICATION)) {
            throw unusable(
                    "the auth_type password, v3applicationcredential or none in clouds.yaml", "'" + type() + "'");
        }
        if (needsLogin() && auth("auth_url").flatMap(Url::parse).isEmpty()) {
            throw unusable("an http or https auth.auth_url in clouds.yaml", "none");
        }
        if (setting("verify").filter(value -> value.matches("(?i)false|no|off")).isPresent()
                || setting("insecure")
                        .filter(value -> value.matches("(?i)true|yes|on"))
                        .isPresent()) {
            throw unusable(
                    "certificates to be checked",
                    "that clouds.yaml turns that off, which is not supported; give it a cacert");
        }
        if (setting("cert").isPresent()) {
            throw unusable("no client certificate in clouds.yaml, since none is supported,", "one");
        }
    }

    boolean needsLogin() {
        return !OPEN.contains(type());
    }

    Url keystone() {
        return auth("auth_url")
                .flatMap(url -> Url.parse(url.replaceFirst("(/v3)?/*$", "/v3")))
                .orElseThrow();
    }

    /** The body of a request for a token. */
    Map<String, Object> login() {
        if (type().equals(APPLICATION)) {
            Map<String, Object> credential =
                    identify("application_credential_id", "application_credential_name", "user", user());
            credential.put("secret", auth("application_credential_secret").orElse(""));
            return Map.of("auth", Map.of("identity", identity("application_credential", credential)));
        }
        Map<String, Object> user = user();
        user.put("password", auth("password").orElse(""));
        Map<String, Object> login = new HashMap<>(Map.of("identity", identity("password", Map.of("user", user))));
        if (auth("project_id").or(() -> auth("project_name")).isPresent()) {
            login.put("scope", Map.of("project", identify("project_id", "project_name", "domain", domain("project_"))));
        }
        return Map.of("auth", login);
    }

    /** An address that goes before the catalog's. */
    Optional<String> endpoint(String service) {
        return setting(service + "_endpoint_override")
                .or(() -> setting("endpoint_override"))
                .or(() -> auth("endpoint"));
    }

    /** Whether an endpoint in the catalog is of the wanted interface and region. */
    boolean suits(String service, JsonNode endpoint) {
        String face = setting(service + "_interface")
                .or(() -> setting("interface"))
                .orElse("public")
                .replaceFirst("URL$", "");
        return endpoint.path("interface").asString("").equals(face)
                && setting("region_name")
                        .map(endpoint.path("region_id")
                                .asString(endpoint.path("region").asString(""))::equals)
                        .orElse(true);
    }

    /** Null for the JDK's authorities. */
    @Nullable
    SSLContext trust() throws StepFailure {
        Optional<String> file = setting("cacert");
        try {
            return file.map(path -> SslBundle.of(
                                    new PemSslStoreBundle(null, PemSslStoreDetails.forCertificate("file:" + path)))
                            .createSslContext())
                    .orElse(null);
        } catch (IllegalStateException | UncheckedIOException e) {
            throw unusable("certificates in the cacert of clouds.yaml", "none that can be read");
        }
    }

    Optional<String> auth(String key) {
        return text(entry.path("auth").path(key));
    }

    static StepFailure unusable(String expected, String found) {
        return new StepFailure(ErrorCode.ARTIFACT_DENIED, "expected " + expected + " and found " + found);
    }

    /** It holds a password. */
    @Override
    public String toString() {
        return "a cloud";
    }

    private String type() {
        return setting("auth_type")
                .orElse(auth("application_credential_secret").isPresent() ? APPLICATION : "password")
                .toLowerCase(Locale.ROOT);
    }

    private Map<String, Object> user() {
        return identify("user_id", "username", "domain", domain("user_"));
    }

    private Map<String, Object> domain(String prefix) {
        return Stream.of(prefix + "domain_id", prefix + "domain_name", "domain_id", "domain_name")
                .flatMap(key ->
                        auth(key)
                                .map(value -> Map.<String, Object>of(key.endsWith("id") ? "id" : "name", value))
                                .stream())
                .findFirst()
                .orElseGet(() -> Map.of("id", setting("default_domain").orElse("default")));
    }

    /** By its ID, or else by its name within its owner. */
    private Map<String, Object> identify(String idKey, String nameKey, String ownerKey, Map<String, Object> owner) {
        return new HashMap<>(auth(idKey)
                .map(id -> Map.<String, Object>of("id", id))
                .orElseGet(() -> Map.of("name", auth(nameKey).orElse(""), ownerKey, owner)));
    }

    private static Map<String, Object> identity(String method, Map<String, Object> details) {
        return Map.of("methods", List.of(method), method, details);
    }

    private Optional<String> setting(String key) {
        return text(entry.path(key));
    }

    private static Optional<String> text(JsonNode value) {
        return Optional.of(value.asString("")).filter(text -> !text.isEmpty());
    }
}
