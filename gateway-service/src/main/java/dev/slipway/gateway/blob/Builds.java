package dev.slipway.gateway.blob;

import dev.slipway.gateway.settings.GatewaySettings;
import io.swagger.v3.oas.annotations.media.Schema;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Clock;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * Which node is making each build, and which blob came of it: one small file for each, beside the blobs. If two
 * gateways grant one claim at the same instant, that costs a second build. Only nodes that trust each other write here.
 */
@Component
final class Builds {

    /** The node renews its claim several times within this. */
    private static final Duration CLAIM_LASTS = Duration.ofSeconds(40);

    /** @param sha256 null while the node is still at work */
    @Schema(name = "Build")
    record Build(String node, @Nullable String sha256) {}

    private final Path folder;
    private final Blobs blobs;
    private final Clock clock;

    Builds(GatewaySettings settings, Blobs blobs, Clock clock) {
        this.folder = settings.blobFolder().resolve("builds");
        this.blobs = blobs;
        this.clock = clock;
    }

    /** Claims a build, renews the claim or records the result, unless another node came first. Returns what stands. */
    synchronized Build offer(String key, Build offered) throws IOException {
        Optional<Build> standing = find(key)
                .filter(found -> found.sha256() != null
                        || (offered.sha256() == null && !found.node().equals(offered.node())));
        if (standing.isPresent()) {
            return standing.get();
        }
        Path draft = Files.createDirectories(folder).resolve(UUID.randomUUID().toString());
        Files.writeString(draft, offered.node() + " " + Objects.requireNonNullElse(offered.sha256(), ""));
        Files.setLastModifiedTime(draft, FileTime.from(clock.instant()));
        Files.move(draft, folder.resolve(key), StandardCopyOption.ATOMIC_MOVE);
        return offered;
    }

    synchronized void withdraw(String key, String node) throws IOException {
        if (find(key).equals(Optional.of(new Build(node, null)))) {
            Files.deleteIfExists(folder.resolve(key));
        }
    }

    /** Deletes claims that have run out, and results whose blobs have expired. */
    void expire() throws IOException {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(Files.createDirectories(folder))) {
            for (Path file : files) {
                if (!isFresh(file)
                        && read(file).map(Build::sha256).flatMap(blobs::find).isEmpty()) {
                    Files.deleteIfExists(file);
                }
            }
        }
    }

    private Optional<Build> find(String key) throws IOException {
        Path file = folder.resolve(key);
        return read(file).filter(build -> build.sha256() == null ? isFresh(file) : blobs.keep(build.sha256()));
    }

    private boolean isFresh(Path file) {
        return file.toFile().lastModified() > clock.millis() - CLAIM_LASTS.toMillis();
    }

    private static Optional<Build> read(Path file) throws IOException {
        try {
            String[] words = Files.readString(file).split(" ");
            return Optional.of(new Build(words[0], words.length > 1 && Blobs.isDigest(words[1]) ? words[1] : null));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }
}
