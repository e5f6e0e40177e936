package dev.slipway.cli.document;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Gateway;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Route;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Downloads files that must have a digest. */
public final class Archives {
    private Archives() {}

    /** What an export has packed. The file appears only once it is whole and has its digest. */
    public static void download(Gateway gateway, Json export, Path file) {
        try {
            Path partial = draftBeside(file);
            try {
                fill(
                        partial,
                        gateway,
                        Route.deployment(export.text("id")).then("archive"),
                        export.get("transfer").text("sha256"));
                Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(partial);
            }
        } catch (IOException e) {
            throw CommandFailedException.cannotWrite(file, e);
        }
    }

    /** Fails before any work is done for a file that could not be written. */
    public static void requireNew(Path file) {
        Path folder = requireNonNullElse(file.toAbsolutePath().getParent(), file);
        if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
            throw new CommandFailedException(file + " exists; choose another name, or remove it");
        } else if (!Files.isDirectory(folder) || !Files.isWritable(folder)) {
            throw new CommandFailedException("expected " + folder + " to be a folder that can be written to");
        }
    }

    /** An empty file for its owner alone, which goes when the command ends. */
    static Path draftBeside(Path file) throws IOException {
        Path draft = Files.createTempFile(file.toAbsolutePath().getParent(), ".slipway-", ".part");
        draft.toFile().deleteOnExit();
        return draft;
    }

    static void fill(Path empty, Gateway gateway, Route route, String sha256) throws IOException {
        gateway.download(route, empty);
        String found = Uploader.sha256(empty);
        if (!found.equals(sha256)) {
            throw new CommandFailedException("expected an archive with the SHA-256 " + sha256 + " and found " + found);
        }
    }
}
