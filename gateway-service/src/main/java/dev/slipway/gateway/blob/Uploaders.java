package dev.slipway.gateway.blob;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.http.Digests;
import dev.slipway.gateway.settings.GatewaySettings;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.springframework.stereotype.Component;
import org.springframework.util.FileSystemUtils;

/**
 * Who has uploaded each blob: one small file for each uploader, in a folder for each blob, for as long as the blob stays.
 * Nothing is flushed, since a file that is lost or damaged costs one more upload.
 */
@Component
final class Uploaders {

    /**
     * @param subject a hash of the token's
     * @param environments the token's patterns
     */
    record Uploader(String subject, List<String> environments) {

        static Uploader of(Caller caller) {
            return new Uploader(Digests.of(caller.subject()), caller.environments());
        }
    }

    private final Path folder;
    private final Blobs blobs;

    Uploaders(GatewaySettings settings, Blobs blobs) {
        this.folder = settings.blobFolder().resolve("rights");
        this.blobs = blobs;
    }

    void add(String digest, Uploader uploader) throws IOException {
        String lines = uploader.subject() + "\n" + String.join("\n", uploader.environments());
        Path ofTheBlob = Files.createDirectories(folder.resolve(digest));
        Path draft = Files.writeString(ofTheBlob.resolve(UUID.randomUUID().toString()), lines);
        Files.move(draft, ofTheBlob.resolve(Digests.of(lines)), StandardCopyOption.ATOMIC_MOVE);
    }

    List<Uploader> of(String digest) throws IOException {
        List<Uploader> uploaders = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder.resolve(digest), Uploaders::isNoDraft)) {
            for (Path file : files) {
                String text = new String(Files.readAllBytes(file), UTF_8);
                List<String> lines = text.lines().toList();
                // A file that was cut short would name fewer environments, and so let more callers in.
                if (file.endsWith(Digests.of(text)) && lines.size() > 1) {
                    uploaders.add(new Uploader(lines.get(0), lines.subList(1, lines.size())));
                }
            }
        } catch (NoSuchFileException e) {
            return List.of();
        }
        return uploaders;
    }

    /** Files in it whose names are no digests are left to others. */
    Path folderOf(String digest) {
        return folder.resolve(digest);
    }

    /** Forgets the uploaders of blobs that have expired. */
    void expire() throws IOException {
        try (DirectoryStream<Path> digests = Files.newDirectoryStream(Files.createDirectories(folder))) {
            for (Path ofTheBlob : digests) {
                if (blobs.find(String.valueOf(ofTheBlob.getFileName())).isEmpty()) {
                    FileSystemUtils.deleteRecursively(ofTheBlob);
                }
            }
        }
    }

    private static boolean isNoDraft(Path file) {
        return Blobs.isDigest(String.valueOf(file.getFileName()));
    }
}
