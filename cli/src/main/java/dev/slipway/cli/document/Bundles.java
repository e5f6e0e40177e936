package dev.slipway.cli.document;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Gateway;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Route;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;

/** Writes a bundle: a tar of the gateway's list, and then of each file in it. It appears only once it is whole and verified. */
public final class Bundles {
    private Bundles() {}

    /** @param beginning hears of each file before it is downloaded */
    public static void write(Gateway gateway, Route artifacts, Json list, Path bundle, Consumer<Json> beginning) {
        try {
            Path draft = Archives.draftBeside(bundle);
            Path piece = Archives.draftBeside(bundle);
            try (var tar = new TarArchiveOutputStream(new BufferedOutputStream(Files.newOutputStream(draft)))) {
                tar.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_POSIX);
                add(tar, "bundle.json", Files.writeString(piece, list.toIndentedText()));
                Set<String> added = new HashSet<>();
                for (Json file : list.list("files")) {
                    String sha256 = file.text("sha256");
                    if (added.add(sha256)) {
                        beginning.accept(file);
                        Archives.fill(
                                Files.write(piece, new byte[0]), gateway, artifacts.then("sha256:" + sha256), sha256);
                        add(tar, "sha256/" + sha256, piece);
                    }
                }
            } finally {
                Files.deleteIfExists(piece);
            }
            Files.move(draft, bundle, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw CommandFailedException.cannotWrite(bundle, e);
        }
    }

    private static void add(TarArchiveOutputStream tar, String name, Path file) throws IOException {
        var entry = new TarArchiveEntry(name);
        entry.setSize(Files.size(file));
        tar.putArchiveEntry(entry);
        Files.copy(file, tar);
        tar.closeArchiveEntry();
    }
}
