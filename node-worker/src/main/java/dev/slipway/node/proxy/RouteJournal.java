package dev.slipway.node.proxy;

import dev.slipway.node.journal.AvroFile;
import dev.slipway.schemas.node.Routing;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The routes of each environment, on disk, so that a node which starts while it is cut off serves them again. */
record RouteJournal(Path folder) {
    private static final Logger log = LoggerFactory.getLogger(RouteJournal.class);
    private static final String SUFFIX = ".avro";

    Map<String, Routing> read() throws IOException {
        Map<String, Routing> tables = new TreeMap<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "*" + SUFFIX)) {
            for (Path file : files) {
                AvroFile.read(file, Routing.class)
                        .ifPresent(routing ->
                                tables.put(file.getFileName().toString().replace(SUFFIX, ""), routing));
            }
        }
        return tables;
    }

    /** A full disk must not keep routes from being served. */
    void write(String environment, @Nullable Routing routing) {
        Path file = folder.resolve(environment + SUFFIX);
        try {
            if (routing == null) {
                Files.deleteIfExists(file);
            } else {
                AvroFile.write(file, routing);
            }
        } catch (IOException e) {
            log.error("Could not write down the routes of {}", environment, e);
        }
    }
}
