package dev.slipway.proxy.api;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** The folder in which the worker leaves its orders, and the proxy its state. Each file is replaced whole. */
public record Mailbox(Path folder) {
    private static final JsonMapper JSON = JsonMapper.builder()
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            .build();

    public Path ordersFile() {
        return folder.resolve("orders.json");
    }

    public Path stateFile() {
        return folder.resolve("state.json");
    }

    public void put(Orders orders) throws IOException {
        replace(ordersFile(), orders);
    }

    public void put(ProxyState state) throws IOException {
        replace(stateFile(), state);
    }

    public Optional<Orders> orders() throws IOException {
        return read(ordersFile(), Orders.class);
    }

    public Optional<ProxyState> state() throws IOException {
        return read(stateFile(), ProxyState.class);
    }

    private static void replace(Path file, Record content) throws IOException {
        Path draft = file.resolveSibling(file.getFileName() + ".new");
        Files.write(draft, JSON.writeValueAsBytes(content));
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }

    /** Neither file is synced, since both are written anew after a power cut. */
    private static <T> Optional<T> read(Path file, Class<T> type) throws IOException {
        try {
            return Optional.of(JSON.readValue(Files.readAllBytes(file), type));
        } catch (NoSuchFileException | JacksonException absent) {
            return Optional.empty();
        }
    }
}
