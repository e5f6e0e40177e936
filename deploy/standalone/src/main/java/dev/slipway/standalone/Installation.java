package dev.slipway.standalone;

import dev.slipway.embedded.DurableFile;
import dev.slipway.embedded.Loopback;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/**
 * What {@code up} makes once and remembers, and what a node needs in order to join it. It is JSON so that the owner can
 * change a port or a credential while nothing runs.
 *
 * @param port the API's port in the latest run
 */
record Installation(
        String token, String nodeCredential, int port, int kafkaPort, int controllerPort, int registryPort) {

    private static final String FILE = "installation.json";
    private static final int SECRET_BYTES = 24;
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
            .build();

    static Optional<Installation> find(Path folder) throws IOException {
        Path file = folder.resolve(FILE);
        if (!Files.exists(file)) {
            return Optional.empty();
        }
        try {
            return Optional.of(JSON.readValue(Files.readAllBytes(file), Installation.class));
        } catch (JacksonException e) {
            // The parser's message may quote the credentials.
            throw new CannotRunException(file + " is damaged; mend it, or delete it to get a new token and new ports.");
        }
    }

    /** Reads or makes the folder's installation, and makes sure that each of its ports is free. */
    static Installation prepare(Path folder, int port) throws IOException {
        if (!Loopback.isFree(port)) {
            throw new CannotRunException(
                    "Port %d is in use or not allowed; choose another with --port.".formatted(port));
        }
        Installation installation = find(folder).orElseGet(Installation::create).on(port);
        for (int remembered : List.of(installation.kafkaPort, installation.controllerPort, installation.registryPort)) {
            if (remembered == port || !Loopback.isFree(remembered)) {
                throw new CannotRunException(
                        "Port %d, which this folder's Kafka or registry listens on, is in use; free it, or change it in %s."
                                .formatted(remembered, folder.resolve(FILE)));
            }
        }
        DurableFile.replace(
                folder.resolve(FILE), JSON.writerWithDefaultPrettyPrinter().writeValueAsBytes(installation));
        return installation;
    }

    String url() {
        return "http://" + Loopback.HOST + ":" + port;
    }

    String kafka() {
        return Loopback.HOST + ":" + kafkaPort;
    }

    String schemaRegistry() {
        return "http://" + Loopback.HOST + ":" + registryPort;
    }

    /** How any service reaches the others. */
    Settings wiring() {
        return Settings.NONE
                .with("spring.kafka.bootstrap-servers", kafka())
                .with("slipway.schema-registry.url", schemaRegistry())
                .with("slipway.node-credential", nodeCredential)
                .with("slipway.node.gateway-url", url());
    }

    @Override
    public String toString() {
        return url();
    }

    private Installation on(int newPort) {
        return new Installation(token, nodeCredential, newPort, kafkaPort, controllerPort, registryPort);
    }

    private static Installation create() {
        return new Installation(secret(), secret(), 0, Loopback.freePort(), Loopback.freePort(), Loopback.freePort());
    }

    private static String secret() {
        byte[] bytes = new byte[SECRET_BYTES];
        new SecureRandom().nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }
}
