package dev.slipway.origin.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.origin.Answer;
import dev.slipway.origin.Credentials;
import dev.slipway.origin.Fault;
import dev.slipway.origin.HttpOrigins;
import dev.slipway.origin.Origin;
import dev.slipway.origin.Url;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Answers a registry's challenges: with the secret itself, or with a token from the server that the registry names.
 * A token that has expired brings a new challenge, so its lifetime needs no watching. Thread-safe.
 */
public final class Login implements Credentials {

    private static final Pattern PARAMETER = Pattern.compile("(\\w+)\\s*=\\s*(?:\"([^\"]*)\"|([^\\s,]*))");
    private static final int MAX_ANSWER_BYTES = 256 << 10;
    private static final Duration TIMEOUT = Duration.ofSeconds(20);

    private final String repository;
    private final @Nullable Secret source;
    private final Predicate<Url> mayBePlain;
    private final HttpOrigins http;
    private volatile @Nullable String header;
    private volatile Origin.@Nullable Call asking;

    /** Asked at each challenge, since a password may expire. */
    public interface Secret {
        /** {@code user:password}, or a token that the registry itself takes. Null if there is none after all. */
        @Nullable
        String get() throws Fault;
    }

    public Login(String repository, @Nullable Secret source, Predicate<Url> mayBePlain, HttpOrigins http) {
        this.repository = repository;
        this.source = source;
        this.mayBePlain = mayBePlain;
        this.http = http;
    }

    @Override
    public @Nullable String header() {
        return header;
    }

    @Override
    public @Nullable String answer(String challenge) throws Fault {
        String refused = header;
        synchronized (this) {
            // Parallel ranges meet an expiry together, and one new token serves them all.
            if (Objects.equals(refused, header)) {
                String secret = source == null ? null : source.get();
                Credentials own = secret == null ? NONE : Credentials.ofSecret(secret, true);
                boolean exchange =
                        challenge.regionMatches(true, 0, "Bearer", 0, 6) && (secret == null || secret.contains(":"));
                header = exchange ? "Bearer " + token(realmOf(challenge), own) : own.header();
            }
            return header;
        }
    }

    boolean isAnonymous() {
        return source == null;
    }

    /** Ends the request for a token, if one is under way. */
    void abort() {
        Origin.Call call = asking;
        if (call != null) {
            call.abort();
        }
    }

    private Url realmOf(String challenge) throws Fault {
        Map<String, String> parameters = new HashMap<>();
        PARAMETER
                .matcher(challenge)
                .results()
                .forEach(found -> parameters.putIfAbsent(
                        found.group(1).toLowerCase(Locale.ROOT),
                        Objects.requireNonNullElse(found.group(2), found.group(3))));
        String realm = parameters.getOrDefault("realm", "");
        String service = parameters.get("service");
        String query = (service == null ? "" : "service=" + URLEncoder.encode(service, UTF_8) + "&") + "scope="
                + URLEncoder.encode(parameters.getOrDefault("scope", "repository:" + repository + ":pull"), UTF_8);
        Url url = Url.parse(realm + (realm.contains("?") ? "&" : "?") + query)
                .orElseThrow(
                        () -> Fault.permanent(ErrorCode.ARTIFACT_DENIED, "a challenge that names no token server"));
        if (url.scheme().equals("http") && !mayBePlain.test(url)) {
            throw Fault.permanent(ErrorCode.ARTIFACT_DENIED, "a token server without TLS, " + url + ",");
        }
        return url;
    }

    private String token(Url realm, Credentials own) throws Fault {
        try (Origin server = http.api(realm, own, "application/json")) {
            Origin.Call call = server.call(null, null);
            asking = call;
            CompletableFuture.delayedExecutor(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
                    .execute(call::abort);
            JsonNode answer = call.send() instanceof Answer.Bytes bytes
                    ? JsonMapper.shared().readTree(bytes.body().readNBytes(MAX_ANSWER_BYTES))
                    : JsonMapper.shared().missingNode();
            return Stream.of("token", "access_token")
                    .map(name -> answer.path(name).asString(""))
                    .filter(token -> !token.isEmpty())
                    .findFirst()
                    .orElseThrow(() -> Fault.permanent(ErrorCode.ARTIFACT_DENIED, "no token"));
        } catch (Fault e) {
            throw from(realm, e);
        } catch (IOException e) {
            throw from(realm, Fault.of(e));
        } catch (JacksonException e) {
            throw from(realm, Fault.permanent(ErrorCode.ARTIFACT_DENIED, "an answer that is not JSON"));
        }
    }

    private static Fault from(Url realm, Fault fault) {
        String found = fault.getMessage() + " when asking " + realm + " for a token to use";
        return fault.code() == null
                ? Fault.passing(found, fault.retryAfter())
                : Fault.permanent(ErrorCode.ARTIFACT_DENIED, found);
    }
}
