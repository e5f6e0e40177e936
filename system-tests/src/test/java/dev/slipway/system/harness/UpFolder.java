package dev.slipway.system.harness;

import dev.slipway.embedded.Login;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** What a running {@code slipway up} tells its owner through its data folder. */
public record UpFolder(Path data) {

    public Path connectionFile() {
        return data.resolve("connection.json");
    }

    public JsonNode connection() {
        return Api.JSON.readTree(connectionFile());
    }

    public JsonNode installation() {
        return Api.JSON.readTree(data.resolve("installation.json"));
    }

    /** With which the services reach the broker and the registry. */
    public Login owner() {
        return new Login("slipway", installation().required("ownerPassword").asString());
    }

    /** For a Kafka client that may do everything, with these settings besides. */
    public Map<String, Object> kafkaSettings(Map<String, Object> more) {
        Map<String, Object> settings = new HashMap<>(owner().kafkaSettings());
        settings.put("bootstrap.servers", connection().required("kafka").asString());
        settings.putAll(more);
        return settings;
    }

    /** A client with the admin token. */
    public Api api() {
        JsonNode connection = connection();
        return new Api(connection.path("url").asString())
                .withToken(connection.path("token").asString());
    }
}
