package dev.slipway.origin.registry;

import dev.slipway.origin.Fault;
import dev.slipway.origin.HttpOrigins;
import dev.slipway.origin.HttpService;
import dev.slipway.origin.Origin;
import dev.slipway.origin.Url;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.hc.core5.http.HttpStatus;
import org.jspecify.annotations.Nullable;

/** One repository of a registry, as origins that share a login. Closing it ends a request for a token. */
public final class Repository implements AutoCloseable {

    private static final String MANIFEST_TYPES = String.join(
            ", ",
            "application/vnd.oci.image.index.v1+json",
            "application/vnd.oci.image.manifest.v1+json",
            "application/vnd.docker.distribution.manifest.list.v2+json",
            "application/vnd.docker.distribution.manifest.v2+json");

    private static final Duration LOOK_UP_SILENCE = Duration.ofSeconds(10);

    private final HttpOrigins http;
    private final Url base;
    private final Login login;

    public Repository(ImageName name, Login.@Nullable Secret secret, RegistryRules rules, HttpOrigins http) {
        this.http = http;
        base = baseOf(name, rules);
        // A registry that has TLS cannot send a password to a server that has none, wherever that is.
        Predicate<Url> mayBePlain = realm -> base.scheme().equals("http") && rules.allowsPlainHttp(realm);
        login = new Login(name.repository(), secret, mayBePlain, http);
    }

    /** Never tries one scheme after the other, so nobody on the way can force plain HTTP. */
    public static Url baseOf(ImageName name, RegistryRules rules) {
        String rest = "://" + name.registry() + "/v2/" + name.repository();
        Url plain = Url.parse("http" + rest).orElseThrow();
        return rules.allowsPlainHttp(plain) && plain.port() != 443
                ? plain
                : Url.parse("https" + rest).orElseThrow();
    }

    public boolean isAnonymous() {
        return login.isAnonymous();
    }

    /** By a HEAD, which Docker Hub does not count as a pull. Empty if that fails, and then a GET has the last word. */
    public Optional<String> digestOf(String tag) throws InterruptedException {
        try (var manifests =
                new HttpService(http.api(base.below("/manifests"), login, MANIFEST_TYPES), LOOK_UP_SILENCE)) {
            HttpService.Reply reply = manifests.send("HEAD", "/" + tag, null);
            String digest = reply.header("Docker-Content-Digest").replaceFirst("^sha256:", "");
            return reply.status() == HttpStatus.SC_OK && digest.matches("[0-9a-f]{64}")
                    ? Optional.of(digest)
                    : Optional.empty();
        } catch (Fault e) {
            return Optional.empty();
        }
    }

    /** @param reference a tag, or a digest with its prefix */
    public Origin manifest(String reference) {
        return http.api(base.below("/manifests/" + reference), login, MANIFEST_TYPES);
    }

    public Origin blob(String sha256) {
        return http.api(base.below("/blobs/sha256:" + sha256), login, "*/*");
    }

    @Override
    public void close() {
        login.abort();
    }
}
