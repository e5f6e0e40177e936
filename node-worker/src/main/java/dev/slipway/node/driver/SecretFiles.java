package dev.slipway.node.driver;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.DataFolder;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;

/**
 * A folder in memory for one generation's {@code files} that hold secrets. A link in the workspace leads to it. Its name
 * is random, since other users share the place.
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
            Files.createSymbolicLink(link(), Files.createTempDirectory(MEMORY, "slipway-"));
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

    private Path link() {
        return workspace.folder().resolve("memory");
    }
}
