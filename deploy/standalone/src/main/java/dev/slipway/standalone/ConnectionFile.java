package dev.slipway.standalone;

import dev.slipway.embedded.DurableFile;
import dev.slipway.embedded.Login;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import tools.jackson.databind.json.JsonMapper;

/** Tells clients that {@code up} takes deployments, and how to reach it. Only a kill leaves it behind. */
final class ConnectionFile implements AutoCloseable {

    private static final String NAME = "connection.json";

    private final Path file;

    private record Connection(String url, String token, String kafka, String schemaRegistry, Login reader, long pid) {}

    /** Takes away the file of an earlier run. */
    ConnectionFile(Path folder) throws IOException {
        file = folder.resolve(NAME);
        Files.deleteIfExists(file);
    }

    static boolean isIn(Path folder) {
        return Files.exists(folder.resolve(NAME));
    }

    ConnectionFile publish(Installation up) throws IOException {
        var connection = new Connection(
                up.url(),
                up.token(),
                up.kafka(),
                up.schemaRegistry(),
                up.accounts().reader(),
                ProcessHandle.current().pid());
        DurableFile.replace(
                file, JsonMapper.shared().writerWithDefaultPrettyPrinter().writeValueAsBytes(connection));
        return this;
    }

    @Override
    public void close() throws IOException {
        Files.deleteIfExists(file);
    }
}
