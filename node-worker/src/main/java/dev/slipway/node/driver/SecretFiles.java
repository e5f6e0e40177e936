package dev.slipway.node.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.DataFolder;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.UserPrincipal;
import java.util.UUID;

/**
 * A folder in memory for one generation's {@code files} that hold secrets. A link in the workspace leads to it. Its name
 * ends at random, since other users share the place.
 */
public record SecretFiles(Workspace workspace) {

    private static final Path MEMORY = Path.of("/dev/shm");

    /** Returns a new file with that content. */
    public Path write(String content) throws StepFailure, IOException {
        if (!Files.isSymbolicLink(link())) {
            if (!Files.isDirectory(MEMORY) || !Files.getFileStore(MEMORY).type().equals("tmpfs")) {
                throw new StepFailure(
                        ErrorCode.START_FAILED,
                        "expected " + MEMORY
                                + " to be in memory, for a file that holds a secret, and found that it is not");
            }
            Files.createSymbolicLink(link(), Files.createTempDirectory(MEMORY, prefix()));
        }
        return Files.writeString(Files.createTempFile(Files.readSymbolicLink(link()), "", ""), content);
    }

    /** Comes before each start too: after a reboot, the old name may be another user's. */
    public void remove() throws IOException {
        if (Files.isSymbolicLink(link())) {
            Path folder = Files.readSymbolicLink(link());
            if (Files.exists(folder, LinkOption.NOFOLLOW_LINKS)
                    && Files.getOwner(folder, LinkOption.NOFOLLOW_LINKS).equals(Files.getOwner(workspace.folder()))) {
                DataFolder.deleteTree(folder);
            }
            Files.delete(link());
        }
    }

    /** As {@link #remove}, and also finds a folder whose link has gone with the workspace. */
    public void removeAll() throws IOException {
        remove();
        if (Files.isDirectory(MEMORY)) {
            UserPrincipal worker = Files.getOwner(Path.of("/proc/self"));
            try (DirectoryStream<Path> folders = Files.newDirectoryStream(MEMORY, prefix() + "*")) {
                for (Path folder : folders) {
                    if (Files.getOwner(folder, LinkOption.NOFOLLOW_LINKS).equals(worker)) {
                        DataFolder.deleteTree(folder);
                    }
                }
            }
        }
    }

    private String prefix() {
        return "slipway-" + UUID.nameUUIDFromBytes(workspace.folder().toString().getBytes(UTF_8)) + "-";
    }

    private Path link() {
        return workspace.folder().resolve("memory");
    }
}
