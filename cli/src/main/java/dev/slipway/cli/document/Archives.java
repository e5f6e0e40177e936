package dev.slipway.cli.document;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Gateway;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Route;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Downloads what an export has packed. The file appears only once it is whole and has its digest. */
public final class Archives {
    private Archives() {}

    public static void download(Gateway gateway, Json export, Path file) {
        try {
            Path partial = Files.createTempFile(file.toAbsolutePath().getParent(), ".slipway-", ".part");
            partial.toFile().deleteOnExit();
            try {
                gateway.download(Route.deployment(export.text("id")).then("archive"), partial);
                String expected = export.get("transfer").text("sha256");
                String found = Uploader.sha256(partial);
                if (!found.equals(expected)) {
                    throw new CommandFailedException(
                            "expected an archive with the SHA-256 " + expected + " and found " + found);
                }
                Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(partial);
            }
        } catch (IOException e) {
            throw CommandFailedException.cannotWrite(file, e);
        }
    }
}
