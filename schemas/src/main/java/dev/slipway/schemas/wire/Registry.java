package dev.slipway.schemas.wire;

import java.io.IOException;
import java.net.HttpRetryException;
import java.net.HttpURLConnection;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import org.apache.avro.Schema;
import org.apache.avro.SchemaParser;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.stream.schema.registry.client.ConfluentSchemaRegistryClient;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.http.HttpEntity;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.http.client.support.BasicAuthenticationInterceptor;
import org.springframework.web.client.HttpClientErrorException;
import org.springframework.web.client.RestTemplate;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The schema registry, asked once for each schema. With a guard, an answer counts only from the cluster's own. */
@SuppressWarnings("removal") // The registry client takes nothing but a RestTemplate.
final class Registry {

    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    private static final int NO_SUCH_SCHEMA = 40403;

    private final String url;
    private final RestTemplate http;
    private final ConfluentSchemaRegistryClient client;
    private final @Nullable RegistryGuard guard;
    private final Map<String, Integer> idsBySubject = new ConcurrentHashMap<>();
    private final Map<Integer, Schema> schemasById = new ConcurrentHashMap<>();

    Registry(RegistrySettings settings, @Nullable SSLContext tls, @Nullable RegistryGuard guard) {
        this.guard = guard;
        url = settings.url().replaceAll("/+$", "");
        http = new RestTemplate(requests(tls));
        String username = settings.username();
        if (username != null) {
            http.getInterceptors()
                    .add(new BasicAuthenticationInterceptor(
                            username, Objects.requireNonNullElse(settings.password(), "")));
        }
        client = new ConfluentSchemaRegistryClient(http);
        client.setEndpoint(url);
    }

    /** A process writes one schema under a subject: the one that it was built with. */
    int idOf(String subject, Schema schema) {
        Integer known = idsBySubject.get(subject);
        if (known != null) {
            return known;
        }
        OptionalInt found = lookUp(subject, schema);
        if (found.isEmpty() && guard != null && !guard.mayRegister()) {
            throw RegistryUnavailableException.notYet(
                    ("A node may not register the schema of %s, which the registry at %s lacks: either it is not this"
                                    + " cluster's, or no orchestrator of this release has run yet")
                            .formatted(subject, url),
                    null);
        }
        requireOwn();
        if (found.isEmpty() && guard != null) {
            guard.requireComplete(this);
        }
        int id = found.orElseGet(() -> register(subject, schema));
        schemasById.put(id, schema);
        idsBySubject.put(subject, id);
        return id;
    }

    /** Empty if the registry has given no schema this ID. */
    Optional<Schema> schemaOf(int id) {
        Schema known = schemasById.get(id);
        if (known != null) {
            return Optional.of(known);
        }
        // Before the question, so that a "no" does not come from a registry that is then put right.
        requireOwn();
        Optional<Schema> schema = fetch(id);
        schema.ifPresent(found -> schemasById.put(id, found));
        return schema;
    }

    String url() {
        return url;
    }

    /** A refusal is an answer too, unless it is a proxy's 404. */
    boolean answers() {
        try {
            http.getForEntity(url + "/schemas/types", Void.class);
            return true;
        } catch (HttpClientErrorException.NotFound e) {
            return errorCode(e) != 0;
        } catch (RuntimeException e) {
            return e instanceof HttpClientErrorException;
        }
    }

    private void requireOwn() {
        if (guard != null) {
            guard.requireOwn(this);
        }
    }

    /** Needs no more than the right to read. */
    OptionalInt lookUp(String subject, Schema schema) {
        try {
            JsonNode found = http.postForObject(
                    url + "/subjects/" + subject, json(Map.of("schema", schema.toString())), JsonNode.class);
            return OptionalInt.of(Objects.requireNonNull(found).required("id").intValue());
        } catch (HttpClientErrorException.NotFound e) {
            if (errorCode(e) == 0) {
                throw unavailable(e);
            }
            return OptionalInt.empty();
        } catch (RuntimeException e) {
            throw unavailable(e);
        }
    }

    int register(String subject, Schema schema) {
        try {
            demandFullCompatibility(subject);
            return client.register(subject, "avro", schema.toString()).getId();
        } catch (RuntimeException e) {
            if (e.getCause() instanceof HttpClientErrorException.Conflict conflict) {
                throw RegistryUnavailableException.refusal(
                        "this release's schema does not fit the earlier ones of " + subject + ": "
                                + conflict.getResponseBodyAsString(),
                        e);
            }
            if (isDenial(e)) {
                throw RegistryUnavailableException.notYet(
                        "This account may not register the schema of " + subject
                                + ", and no orchestrator of this release has done so yet",
                        e);
            }
            throw unavailable(e);
        }
    }

    /** An account may be allowed to register schemas, while the levels are left to the registry's keepers. */
    private void demandFullCompatibility(String subject) {
        try {
            http.put(url + "/config/" + subject, json(Map.of("compatibility", "FULL_TRANSITIVE")));
        } catch (RuntimeException e) {
            if (!isDenial(e)) {
                throw e;
            }
        }
    }

    Optional<Schema> fetch(int id) {
        String text;
        try {
            JsonNode found = http.getForObject(url + "/schemas/ids/" + id, JsonNode.class);
            text = Objects.requireNonNull(found).required("schema").stringValue();
        } catch (HttpClientErrorException.NotFound e) {
            // A proxy that has lost the registry may say 404 too, and good records must not be dropped for that.
            if (errorCode(e) != NO_SUCH_SCHEMA) {
                throw unavailable(e);
            }
            return Optional.empty();
        } catch (RuntimeException e) {
            throw unavailable(e);
        }
        return Optional.of(parse(id, text));
    }

    /** Zero if the answer is not in a registry's form. */
    private static int errorCode(HttpClientErrorException answer) {
        try {
            return JsonMapper.shared()
                    .readTree(answer.getResponseBodyAsByteArray())
                    .path("error_code")
                    .asInt(0);
        } catch (JacksonException e) {
            return 0;
        }
    }

    private RegistryUnavailableException unavailable(RuntimeException fault) {
        if (isDenial(fault)) {
            return RegistryUnavailableException.refusal(
                    "the schema registry at " + url + " does not accept the credentials in slipway.schema-registry",
                    fault);
        }
        if (causes(fault).anyMatch(CertificateException.class::isInstance)) {
            return RegistryUnavailableException.refusal(
                    "the certificate of the schema registry at " + url + " is not trusted: "
                            + NestedExceptionUtils.getMostSpecificCause(fault).getMessage(),
                    fault);
        }
        return RegistryUnavailableException.away(fault);
    }

    /** The JDK reports a 401 to a request with a body as a request that it cannot repeat. */
    private static boolean isDenial(RuntimeException fault) {
        return causes(fault)
                .anyMatch(cause -> cause instanceof HttpClientErrorException.Unauthorized
                        || cause instanceof HttpClientErrorException.Forbidden
                        || (cause instanceof HttpRetryException retry
                                && retry.responseCode() == HttpURLConnection.HTTP_UNAUTHORIZED));
    }

    private static Stream<Throwable> causes(Throwable fault) {
        return Stream.iterate(fault, Objects::nonNull, Throwable::getCause);
    }

    private static HttpEntity<Map<String, String>> json(Map<String, String> body) {
        var headers = new HttpHeaders();
        headers.setContentType(MediaType.APPLICATION_JSON);
        return new HttpEntity<>(body, headers);
    }

    private static ClientHttpRequestFactory requests(@Nullable SSLContext tls) {
        // Connections are kept for reuse only while the factory stays the same.
        SSLSocketFactory sockets = tls == null ? null : tls.getSocketFactory();
        var requests = new SimpleClientHttpRequestFactory() {
            @Override
            protected void prepareConnection(HttpURLConnection connection, String method) throws IOException {
                super.prepareConnection(connection, method);
                if (sockets != null && connection instanceof HttpsURLConnection secure) {
                    secure.setSSLSocketFactory(sockets);
                }
            }
        };
        requests.setConnectTimeout(TIMEOUT);
        requests.setReadTimeout(TIMEOUT);
        return requests;
    }

    private static Schema parse(int id, String text) {
        try {
            return new SchemaParser().parse(text).mainSchema();
        } catch (RuntimeException e) {
            throw new UnreadableRecordException("the schema with the ID " + id + " is not Avro", e);
        }
    }
}
