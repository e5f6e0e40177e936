package dev.slipway.node.link;

import dev.slipway.node.journal.AvroFile;
import dev.slipway.schemas.journal.LinkCursor;
import dev.slipway.schemas.journal.LinkEntry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a linked node keeps beside its journal. */
public record LinkFiles(Path dataFolder) {

    private static final Logger log = LoggerFactory.getLogger(LinkFiles.class);

    /** Whether the folder is a linked node's. It reads nothing. */
    public boolean exist() {
        return Files.exists(file("link.avro"));
    }

    public Optional<LinkEntry> entry() throws IOException {
        return AvroFile.read(file("link.avro"), LinkEntry.class);
    }

    /** Lets the folder join another installation. */
    public void forget() throws IOException {
        Files.deleteIfExists(file("link.avro"));
        Files.deleteIfExists(file("link-cursor.avro"));
    }

    void save(LinkEntry entry) throws IOException {
        AvroFile.write(file("link.avro"), entry);
    }

    LinkCursor cursor() {
        return AvroFile.readIfWhole(file("link-cursor.avro"), LinkCursor.class)
                .orElseGet(() -> new LinkCursor("", 0L, null));
    }

    /** A full disk must not end the link. */
    void save(LinkCursor cursor) {
        try {
            AvroFile.writeUnsynced(file("link-cursor.avro"), cursor);
        } catch (IOException e) {
            log.debug("Could not note how far the link has come", e);
        }
    }

    private Path file(String name) {
        return dataFolder.resolve("journal").resolve(name);
    }
}
