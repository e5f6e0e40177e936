package dev.slipway.node.openstack;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.origin.Credentials;
import dev.slipway.origin.Fault;
import dev.slipway.origin.HttpOrigin;
import dev.slipway.origin.HttpOrigins;
import dev.slipway.origin.HttpService;
import dev.slipway.origin.Url;
import dev.slipway.schemas.status.ErrorCode;
import java.time.Duration;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** A session with one cloud. A token that has expired brings a 401, so its lifetime needs no watching. Thread-safe. */
public final class Cloud {

    private static final Pattern PROJECT = Pattern.compile("[%$]\\((project|tenant)_id\\)s");

    private final Profile profile;
    private final HttpOrigins http;
    private final Duration silence;
    private final @Nullable SSLContext trust;
    private final Credentials credentials;

    private volatile @Nullable String token;
    private JsonNode grant = JsonNodeFactory.instance.missingNode();

    Cloud(Profile profile, HttpOrigins http, Duration silence) throws StepFailure {
        profile.check();
        this.profile = profile;
        this.http = http;
        this.silence = silence;
        trust = profile.trust();
        credentials = profile.needsLogin() ? new Token() : Credentials.NONE;
    }

    /** Signs in if need be, and finds a service by its type, such as {@code image}. */
    public synchronized Url endpoint(String type) throws Fault, InterruptedException {
        if (profile.needsLogin() && token == null) {
            signIn();
        }
        String project = grant.path("project")
                .path("id")
                .asString(profile.auth("project_id").orElse(""));
        return profile.endpoint(type)
                .or(() -> grant.path("catalog")
                        .valueStream()
                        .filter(service -> service.path("type").asString("").equals(type))
                        .flatMap(service -> service.path("endpoints").valueStream())
                        .filter(endpoint -> profile.suits(type, endpoint))
                        .map(endpoint -> endpoint.path("url").asString(""))
                        .findFirst())
                .flatMap(url -> Url.parse(PROJECT.matcher(url).replaceAll(Matcher.quoteReplacement(project))))
                .orElseThrow(() -> Fault.permanent(
                        ErrorCode.ARTIFACT_NOT_FOUND,
                        "no %s service, neither in the catalog nor as %1$s_endpoint_override in clouds.yaml"
                                .formatted(type)));
    }

    /** For a download from one of the cloud's services. */
    public HttpOrigin origin(Url url) {
        return http.configured(url, credentials, trust);
    }

    public HttpService service(Url url) {
        return new HttpService(origin(url), silence);
    }

    private synchronized void signIn() throws Fault, InterruptedException {
        try (var keystone = new HttpService(http.configured(profile.keystone(), Credentials.NONE, trust), silence)) {
            HttpService.Reply reply = keystone.send("POST", "/auth/tokens", profile.login());
            grant = reply.json().path("token");
            token = reply.header("X-Subject-Token");
        }
    }

    private final class Token implements Credentials.Named {

        @Override
        public String headerName() {
            return "X-Auth-Token";
        }

        @Override
        public @Nullable String header() {
            return token;
        }

        @Override
        public @Nullable String answer(String challenge) throws Fault {
            String refused = token;
            synchronized (Cloud.this) {
                try {
                    // Parallel ranges meet an expiry together, and one new token serves them all.
                    if (Objects.equals(refused, token)) {
                        signIn();
                    }
                    return token;
                } catch (InterruptedException e) {
                    Thread.currentThread().interrupt();
                    throw Fault.passing("no time to sign in again");
                }
            }
        }
    }
}
