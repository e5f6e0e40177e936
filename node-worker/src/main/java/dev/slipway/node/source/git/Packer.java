package dev.slipway.node.source.git;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.DataFolder;
import dev.slipway.node.source.Tars;
import dev.slipway.schemas.plan.Git;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;

/** Makes a checkout's output one file. A folder's archive has no times and no owners, so equal trees have one digest. */
final class Packer {

    /** A zip cannot say an earlier time, and a workload may want to put these files into one. */
    private static final FileTime ALWAYS = FileTime.from(Instant.parse("1980-01-02T00:00:00Z"));

    private Packer() {}

    static Path pack(Path checkout, Git git, Path archive) throws StepFailure, IOException, InterruptedException {
        Path root = checkout.toRealPath();
        Path named = root.resolve(Objects.requireNonNullElse(git.getOutput(), "."));
        ErrorCode code = git.getBuild().isEmpty() ? ErrorCode.ARTIFACT_NOT_FOUND : ErrorCode.BUILD_FAILED;
        if (!Files.isRegularFile(named) && !Files.isDirectory(named)) {
            throw new StepFailure(
                    code,
                    "expected the output " + git.getOutput() + " in the checkout and found no such file or folder");
        }
        Path output = named.toRealPath();
        if (!output.startsWith(root)) {
            throw new StepFailure(
                    ErrorCode.BAD_ARTIFACT,
                    "expected the output " + git.getOutput()
                            + " in the checkout and found a link that leads out of it");
        }
        if (!Files.isDirectory(output)) {
            // A copy, since the build may have linked it to a file that goes on changing.
            return Files.copy(output, archive);
        }
        DataFolder.deleteTree(root.resolve(".git"));
        try (OutputStream file = Files.newOutputStream(archive);
                var tar = Tars.writer(new GZIPOutputStream(file, 64 << 10))) {
            add(output, "", tar);
        }
        return archive;
    }

    private static void add(Path folder, String prefix, TarArchiveOutputStream tar)
            throws IOException, InterruptedException {
        List<Path> children;
        try (Stream<Path> listed = Files.list(folder)) {
            children = listed.sorted().toList();
        }
        for (Path child : children) {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            String name = prefix + child.getFileName();
            var facts = Files.readAttributes(child, PosixFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
            if (facts.isSymbolicLink()) {
                Tars.addEmpty(tar, Tars.link(name, Files.readSymbolicLink(child).toString(), ALWAYS));
            } else if (facts.isDirectory()) {
                Tars.addEmpty(tar, Tars.folder(name, 0755, ALWAYS));
                add(child, name + "/", tar);
            } else if (facts.isRegularFile()) {
                int mode = facts.permissions().contains(PosixFilePermission.OWNER_EXECUTE) ? 0755 : 0644;
                tar.putArchiveEntry(Tars.file(name, mode, facts.size(), ALWAYS));
                Files.copy(child, tar);
                tar.closeArchiveEntry();
            }
        }
    }
}
