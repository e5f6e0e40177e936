package dev.slipway.standalone.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.schemas.wire.AvroBytes;
import dev.slipway.schemas.wire.RegistrySettings;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.avro.Schema;
import org.apache.avro.SchemaParser;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import tools.jackson.databind.json.JsonMapper;

/** Parts records from the registry of {@code up}. It changes no value, so a backup loses no field that it does not know. */
final class WriterSchemas {

    private static final int HEADER_BYTES = 5;

    private final RegistrySettings registry;
    private final Map<Integer, Schema> schemas = new TreeMap<>();

    WriterSchemas(RegistrySettings registry) {
        this.registry = registry;
    }

    /** Empty for a value that no service could read. */
    Optional<SavedRecord> unwrap(ConsumerRecord<String, byte[]> record) throws IOException {
        byte[] framed = record.value();
        if (framed == null || framed.length < HEADER_BYTES || framed[0] != 0) {
            return Optional.empty();
        }
        int id = ByteBuffer.wrap(framed).getInt(1);
        byte[] value = Arrays.copyOfRange(framed, HEADER_BYTES, framed.length);
        return find(id).filter(schema -> Relocation.belongsTo(record.topic(), schema) && reads(schema, value))
                .map(schema -> new SavedRecord(record.partition(), requireNonNullElse(record.key(), ""), id, value));
    }

    /** For a record that {@link #unwrap} has given. */
    <T extends SpecificRecord> T decode(Class<T> type, SavedRecord record) {
        return AvroBytes.decode(type, requireNonNull(schemas.get(record.schemaId())), record.value());
    }

    /** By ID, those that it has met. */
    Map<Integer, Schema> all() {
        return schemas;
    }

    private Optional<Schema> find(int id) throws IOException {
        if (!schemas.containsKey(id)) {
            fetch(id).ifPresent(schema -> schemas.put(id, schema));
        }
        return Optional.ofNullable(schemas.get(id));
    }

    private Optional<Schema> fetch(int id) throws IOException {
        var http = (HttpURLConnection)
                URI.create(registry.url() + "/schemas/ids/" + id).toURL().openConnection(Proxy.NO_PROXY);
        http.setConnectTimeout((int) KafkaClient.TIMEOUT.toMillis());
        http.setReadTimeout((int) KafkaClient.TIMEOUT.toMillis());
        String login = registry.username() + ":" + registry.password();
        http.setRequestProperty("Authorization", "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)));
        if (http.getResponseCode() == HttpURLConnection.HTTP_NOT_FOUND) {
            return Optional.empty();
        }
        try (InputStream body = http.getInputStream()) {
            String text = JsonMapper.shared().readTree(body).required("schema").asString();
            return Optional.of(new SchemaParser().parse(text).mainSchema());
        }
    }

    private static boolean reads(Schema schema, byte[] value) {
        try {
            GenericDatumReader.skip(schema, DecoderFactory.get().binaryDecoder(value, null));
            return true;
        } catch (IOException | RuntimeException garbage) {
            return false;
        }
    }
}
