package dev.slipway.gateway.keys;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.settings.GatewaySettings;
import dev.slipway.gateway.settings.JoinSettings;
import dev.slipway.schemas.folder.PrivateFolders;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.stereotype.Component;

/** One small file for each key. A file is made when it is first needed and never changes, so gateways need no lock. */
@Component
final class KeyFolder {

    private final Path folder;
    private final Path shared;

    KeyFolder(GatewaySettings gateway, JoinSettings settings) {
        folder = requireNonNullElse(settings.keysDir(), gateway.blobFolder().resolve("keys"));
        shared = settings.keysDir() == null ? gateway.blobFolder() : folder;
    }

    Optional<String> read(String name) {
        try {
            return Optional.of(Files.readString(folder.resolve(name)));
        } catch (NoSuchFileException none) {
            return Optional.empty();
        } catch (IOException e) {
            throw unusable(e);
        }
    }

    List<String> names() {
        return List.of(requireNonNullElse(folder.toFile().list(), new String[0]));
    }

    /** Of two gateways that make one at once, both get the first. */
    String readOrCreate(String name, Supplier<String> content) {
        return read(name).orElseGet(() -> {
            try {
                create(name, content.get());
            } catch (IOException e) {
                throw unusable(e);
            }
            return read(name).orElseThrow();
        });
    }

    @Override
    public String toString() {
        return folder.toString();
    }

    private void create(String name, String content) throws IOException {
        // Gateways of several users share a folder through a group that may write to it.
        boolean ofAGroup = Files.getPosixFilePermissions(PrivateFolders.forWriters(shared))
                .contains(PosixFilePermission.GROUP_WRITE);
        if (Files.notExists(folder)) {
            Files.createDirectories(folder);
            Files.setPosixFilePermissions(
                    folder, PosixFilePermissions.fromString(ofAGroup ? "rwxrwx---" : "rwx------"));
        }
        Path draft = Files.createTempFile(folder, "draft-", "");
        try {
            Files.writeString(draft, content, StandardOpenOption.SYNC);
            if (ofAGroup) {
                var attributes = Files.getFileAttributeView(draft, PosixFileAttributeView.class);
                attributes.setGroup(
                        Files.readAttributes(shared, PosixFileAttributes.class).group());
                attributes.setPermissions(PosixFilePermissions.fromString("rw-r-----"));
            }
            // Unlike a rename, a link does not replace what is there.
            Files.createLink(folder.resolve(name), draft);
        } catch (FileAlreadyExistsException byAnotherGateway) {
            return;
        } finally {
            Files.delete(draft);
        }
        try (var entries = FileChannel.open(folder)) {
            entries.force(true);
        }
    }

    private ApiException unusable(IOException cause) {
        return ApiException.unavailable("The gateway cannot use its keys in " + folder + ": " + cause + ".");
    }
}
