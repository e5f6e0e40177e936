package dev.slipway.node.driver.process;

import dev.slipway.node.driver.SecretFiles;
import dev.slipway.node.driver.Steps;
import dev.slipway.node.driver.Variables;
import dev.slipway.node.driver.detached.Launcher;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.DataFolder;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** The folder in which a process starts. Each step can be repeated, as it is for every restart. */
record WorkingFolder(Path root) {

    /** A volume with a relative path appears there as a link. A process has no mounts, so an absolute one cannot. */
    void link(Map<String, String> paths, Map<String, Path> volumes, Steps steps) throws StepFailure, IOException {
        for (Map.Entry<String, String> volume : paths.entrySet()) {
            Path target = Objects.requireNonNull(volumes.get(volume.getKey()));
            if (volume.getValue().isEmpty() || volume.getValue().startsWith("/")) {
                steps.note("The volume " + volume.getKey() + " is at " + target + ", which its VOLUME_ variable names");
                continue;
            }
            Path link = inside(volume.getValue());
            // As with a mount, what the artifact has at that path is not seen.
            DataFolder.deleteTree(link);
            // Relative, so that in a copy of the data folder it leads to the copy of the volume.
            Path from = Objects.requireNonNull(link.getParent()).toRealPath();
            Files.createSymbolicLink(link, from.relativize(target.toRealPath()));
        }
    }

    /** A file that holds a secret is a link into memory. */
    void write(Map<String, Variables.FileContent> files, SecretFiles memory) throws StepFailure, IOException {
        for (Map.Entry<String, Variables.FileContent> entry : files.entrySet()) {
            Path file = inside(entry.getKey());
            if (Files.isDirectory(file, LinkOption.NOFOLLOW_LINKS)) {
                throw new StepFailure(
                        ErrorCode.START_FAILED,
                        "expected to write the file " + entry.getKey() + " and found a folder there");
            }
            // Replaced, since what is there may be read-only or a link.
            Files.deleteIfExists(file);
            Variables.FileContent content = entry.getValue();
            if (content.holdsSecret()) {
                Files.createSymbolicLink(file, memory.write(content.text()));
            } else {
                Files.write(file, content.text().getBytes(StandardCharsets.UTF_8));
            }
            if (content.isScript()) {
                Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
            }
        }
    }

    /** The name under which a shell finds the program: on the PATH, or else in this folder. */
    String executable(String name, String searchPath) throws StepFailure, IOException {
        Optional<Path> found = name.startsWith("-") ? Optional.empty() : Launcher.find(name, searchPath, root);
        requireRunnable(name, found.orElseGet(() -> root.resolve(name)));
        if (found.isPresent()) {
            return name;
        }
        Path file = root.resolve(name);
        if (!Files.isRegularFile(file)) {
            String where = name.startsWith("/")
                    ? "on the node"
                    : name.contains("/") ? "in the working folder" : "on the PATH or in the working folder";
            String hint = name.contains(" ") ? "; a command is a list of words, and no shell splits it" : "";
            // What follows a space is most likely arguments, which are private.
            throw new StepFailure(
                    ErrorCode.START_FAILED,
                    "expected the program '" + name.replaceFirst("(?s) .*", " …") + "' " + where + " and found none"
                            + hint);
        }
        // Zips made on Windows have no modes.
        boolean own = file.normalize().startsWith(root);
        if (!Files.isExecutable(file) && !(own && file.toFile().setExecutable(true))) {
            throw new StepFailure(
                    ErrorCode.START_FAILED, "expected '" + name + "' to be executable and found that it is not");
        }
        return name.startsWith("/") ? name : "./" + name;
    }

    /** Says nothing of a file that is not there. */
    void requireRunnable(String name) throws StepFailure, IOException {
        requireRunnable(name, root.resolve(name));
    }

    private static void requireRunnable(String name, Path file) throws StepFailure, IOException {
        Optional<String> obstacle = Files.isRegularFile(file) ? ProgramFile.obstacleIn(file) : Optional.empty();
        if (obstacle.isPresent()) {
            throw new StepFailure(
                    ErrorCode.START_FAILED, "expected '" + name + "' to run on this node and found " + obstacle.get());
        }
    }

    private Path inside(String path) throws StepFailure, IOException {
        Path file = root.resolve(path).normalize();
        if (!file.startsWith(root) || file.equals(root)) {
            throw new StepFailure(
                    ErrorCode.START_FAILED, "expected a path inside the working folder and found " + path);
        }
        Path parent = Objects.requireNonNull(file.getParent());
        if (!Files.isDirectory(parent)) {
            Files.createDirectories(parent);
        }
        return file;
    }
}
