package dev.slipway.standalone.backup;

import dev.slipway.embedded.DurableFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.json.JsonMapper;

/** Where a running {@code up} keeps its files. It notes that for a backup, which is not given its settings. */
public record Folders(Path blobs, Path keys, Path secrets, Path volumes) {

    private static final String FILE = "folders.json";

    /** Empty if the {@code up} is of a release that takes no backups. */
    public static Optional<Folders> notedIn(Path dataFolder) throws IOException {
        Path file = dataFolder.resolve(FILE);
        return Files.exists(file)
                ? Optional.of(JsonMapper.shared().readValue(Files.readAllBytes(file), Folders.class))
                : Optional.empty();
    }

    public void noteIn(Path dataFolder) throws IOException {
        DurableFile.replace(dataFolder.resolve(FILE), JsonMapper.shared().writeValueAsBytes(this));
    }

    Map<Section, Path> bySection() {
        return Map.of(Section.BLOBS, blobs, Section.KEYS, keys, Section.SECRETS, secrets);
    }
}
