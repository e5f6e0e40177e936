package dev.slipway.standalone;

import dev.slipway.embedded.Accounts;
import dev.slipway.embedded.DurableFile;
import dev.slipway.embedded.Login;
import dev.slipway.embedded.Loopback;
import dev.slipway.schemas.topic.Topic;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.standalone.backup.Logins;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * What {@code up} makes once and remembers, and what a node needs in order to join it. It is JSON so that the owner can
 * change a port or a credential while nothing runs.
 *
 * @param ownerPassword with which the services log in to the broker and the registry
 * @param readerPassword the same for programs that follow the public topics
 * @param port the API's port in the latest run
 */
record Installation(
        String token,
        String nodeCredential,
        String ownerPassword,
        String readerPassword,
        int port,
        int kafkaPort,
        int controllerPort,
        int registryPort) {

    static final String FILE = "installation.json";
    private static final List<String> PASSWORDS = List.of("ownerPassword", "readerPassword");
    private static final int SECRET_BYTES = 24;
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
            .build();

    static Optional<Installation> find(Path folder) throws IOException {
        return read(folder, false);
    }

    static boolean isIn(Path folder) {
        return Files.exists(folder.resolve(FILE));
    }

    /** @param complete whether to make the passwords that the file lacks */
    private static Optional<Installation> read(Path folder, boolean complete) throws IOException {
        Path file = folder.resolve(FILE);
        if (!isIn(folder)) {
            return Optional.empty();
        }
        try {
            ObjectNode fields = JSON.readValue(Files.readAllBytes(file), ObjectNode.class);
            for (String password : PASSWORDS) {
                if (fields.path(password).asString("").isEmpty()) {
                    if (!complete) {
                        throw new CannotRunException(file + " has no logins yet; start `slipway up` on it first.");
                    }
                    fields.put(password, secret());
                }
            }
            return Optional.of(JSON.treeToValue(fields, Installation.class));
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
        Installation installation =
                read(folder, true).orElseGet(Installation::create).on(port);
        for (int remembered : List.of(installation.kafkaPort, installation.controllerPort, installation.registryPort)) {
            if (remembered == port || !Loopback.isFree(remembered)) {
                throw new CannotRunException(
                        "Port %d, which this folder's Kafka or registry listens on, is in use; free it, or change it in %s."
                                .formatted(remembered, folder.resolve(FILE)));
            }
        }
        return installation.saveIn(folder);
    }

    /** Gives a new folder the logins of another, and ports of its own. */
    static Installation restore(Path folder, Logins logins) throws IOException {
        return withFreePorts(logins).saveIn(folder);
    }

    /** Of the settings in {@link #wiring}. */
    static Set<String> wiringNames() {
        return new Installation("", "", "", "", 0, 0, 0, 0).wiring().asMap().keySet();
    }

    Logins logins() {
        return new Logins(token, nodeCredential, ownerPassword, readerPassword);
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

    Accounts accounts() {
        return new Accounts(
                new Login("slipway", ownerPassword),
                new Login("reader", readerPassword),
                Topics.PUBLIC.stream().map(Topic::name).collect(Collectors.toSet()),
                "slipway.orchestrator");
    }

    /** How any service reaches the others. */
    Settings wiring() {
        Login owner = accounts().owner();
        Settings login = Settings.NONE;
        for (var setting : owner.kafkaSettings().entrySet()) {
            login = login.with("spring.kafka.properties." + setting.getKey(), setting.getValue());
        }
        return login.with("spring.kafka.bootstrap-servers", kafka())
                .with("slipway.schema-registry.url", schemaRegistry())
                .with("slipway.schema-registry.username", owner.username())
                .with("slipway.schema-registry.password", owner.password())
                .with("slipway.node-credential", nodeCredential)
                .with("slipway.node.gateway-url", url());
    }

    @Override
    public String toString() {
        return url();
    }

    private Installation on(int newPort) {
        return new Installation(
                token, nodeCredential, ownerPassword, readerPassword, newPort, kafkaPort, controllerPort, registryPort);
    }

    private Installation saveIn(Path folder) throws IOException {
        DurableFile.replace(
                folder.resolve(FILE), JSON.writerWithDefaultPrettyPrinter().writeValueAsBytes(this));
        return this;
    }

    private static Installation create() {
        return withFreePorts(new Logins(secret(), secret(), secret(), secret()));
    }

    private static Installation withFreePorts(Logins logins) {
        return new Installation(
                logins.token(),
                logins.nodeCredential(),
                logins.ownerPassword(),
                logins.readerPassword(),
                0,
                Loopback.freePort(),
                Loopback.freePort(),
                Loopback.freePort());
    }

    private static String secret() {
        byte[] bytes = new byte[SECRET_BYTES];
        new SecureRandom().nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }
}
