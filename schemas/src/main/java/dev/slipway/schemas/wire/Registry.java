package dev.slipway.schemas.wire;

import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.Schema;
import org.apache.avro.SchemaParser;
import org.springframework.cloud.stream.schema.registry.SchemaNotFoundException;
import org.springframework.cloud.stream.schema.registry.client.ConfluentSchemaRegistryClient;
import org.springframework.http.HttpEntity;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.http.client.support.BasicAuthenticationInterceptor;
import org.springframework.web.client.HttpClientErrorException;
import org.springframework.web.client.RestTemplate;

/** The schema registry, asked once for each schema. */
@SuppressWarnings("removal") // The registry client takes nothing but a RestTemplate.
final class Registry {

    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    private final String url;
    private final RestTemplate http;
    private final ConfluentSchemaRegistryClient client;
    private final Map<String, Integer> idsBySubject = new ConcurrentHashMap<>();
    private final Map<Integer, Schema> schemasById = new ConcurrentHashMap<>();

    Registry(RegistrySettings settings) {
        var requests = new SimpleClientHttpRequestFactory();
        requests.setConnectTimeout(TIMEOUT);
        requests.setReadTimeout(TIMEOUT);
        url = settings.url().replaceAll("/+$", "");
        http = new RestTemplate(requests);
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
        int id = register(subject, schema);
        schemasById.put(id, schema);
        idsBySubject.put(subject, id);
        return id;
    }

    Schema schemaOf(int id) {
        Schema known = schemasById.get(id);
        if (known != null) {
            return known;
        }
        Schema schema = parse(id, fetch(id));
        schemasById.put(id, schema);
        return schema;
    }

    private int register(String subject, Schema schema) {
        try {
            var headers = new HttpHeaders();
            headers.setContentType(MediaType.APPLICATION_JSON);
            http.put(url + "/config/" + subject, new HttpEntity<>("{\"compatibility\":\"FULL_TRANSITIVE\"}", headers));
            return client.register(subject, "avro", schema.toString()).getId();
        } catch (RuntimeException e) {
            if (e.getCause() instanceof HttpClientErrorException.Conflict conflict) {
                throw new IllegalStateException(
                        "This release's schema does not fit the earlier ones of " + subject + ": "
                                + conflict.getResponseBodyAsString(),
                        e);
            }
            throw new RegistryUnavailableException(e);
        }
    }

    private String fetch(int id) {
        try {
            return client.fetch(id);
        } catch (SchemaNotFoundException e) {
            throw new UnreadableRecordException("the registry has no schema with the ID " + id, e);
        } catch (RuntimeException e) {
            throw new RegistryUnavailableException(e);
        }
    }

    private static Schema parse(int id, String text) {
        try {
            return new SchemaParser().parse(text).mainSchema();
        } catch (RuntimeException e) {
            throw new UnreadableRecordException("the schema with the ID " + id + " is not Avro", e);
        }
    }
}
