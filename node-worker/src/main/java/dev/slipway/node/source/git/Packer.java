package dev.slipway.node.source.git;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.source.Tars;
import dev.slipway.schemas.plan.Git;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a checkout's output one file, which works wherever it is unpacked. A folder's archive has no times and no owners, so
 * equal trees have one digest.
 *
 * @param root the checkout, without links in its path
 * @param builtOnTheNode whether a build has run that could read all that the worker can
 */
record Packer(
        Path root,
        Path output,
        boolean built,
        boolean builtOnTheNode,
        TarArchiveOutputStream tar,
        AtomicInteger linksLeft) {

    /** A zip cannot say an earlier time, and a workload may want to put these files into one. */
    private static final FileTime ALWAYS = FileTime.from(Instant.parse("1980-01-02T00:00:00Z"));

    /** Links to folders outside the output can form a circle. */
    private static final int MOST_FOLDERS_FOLLOWED = 8;

    /** A few links can multiply a folder without end. */
    private static final int MOST_LINKS_FOLLOWED = 10_000;

    private static final int LONGEST_SCRIPT = 1 << 20;

    /** How pip begins a script, in its short form and in the one for a long path. */
    private static final Pattern PYTHON_SCRIPT = Pattern.compile(
            "#!(?:/bin/sh\n'''exec' \"?(/[^\n\"]*/python[\\d.]*)\"? \"\\$0\" \"\\$@\"\n' '''|(/\\S*/python[\\d.]*))\n");

    /** A shell runs the second line, and Python reads it as text. */
    private static final String MOVABLE_START =
            "#!/bin/sh\n'''exec' \"$(dirname -- \"$(realpath -- \"$0\")\")/%s\" \"$0\" \"$@\"\n' '''\n";

    static Path pack(Path checkout, Git git, boolean builtOnTheNode, Path archive)
            throws StepFailure, IOException, InterruptedException {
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

        try (OutputStream file = Files.newOutputStream(archive);
                var tar = Tars.writer(new GZIPOutputStream(file, 64 << 10))) {
            new Packer(
                            root,
                            output,
                            !git.getBuild().isEmpty(),
                            builtOnTheNode,
                            tar,
                            new AtomicInteger(MOST_LINKS_FOLLOWED))
                    .addContent(output, "", 0);
        }
        return archive;
    }

    private void addContent(Path folder, String prefix, int followed)
            throws StepFailure, IOException, InterruptedException {
        List<Path> children;
        try (Stream<Path> listed = Files.list(folder)) {
            children = listed.sorted().toList();
        }
        for (Path child : children) {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            add(child, prefix + child.getFileName(), followed);
        }
    }

    private void add(Path path, String name, int followed) throws StepFailure, IOException, InterruptedException {
        var facts = Files.readAttributes(path, PosixFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
        if (facts.isSymbolicLink()) {
            addLink(path, name, followed);
        } else if (facts.isDirectory()) {
            Tars.addEmpty(tar, Tars.folder(name, 0755, ALWAYS));
            addContent(path, name + "/", followed);
        } else if (facts.isRegularFile()) {
            boolean executable = facts.permissions().contains(PosixFilePermission.OWNER_EXECUTE);
            byte[] script = built && executable && facts.size() <= LONGEST_SCRIPT ? movable(path, name) : null;
            tar.putArchiveEntry(
                    Tars.file(name, executable ? 0755 : 0644, script == null ? facts.size() : script.length, ALWAYS));
            if (script == null) {
                Files.copy(path, tar);
            } else {
                tar.write(script);
            }
            tar.closeArchiveEntry();
        }
    }

    /** One that leads out of the output gives way to what it leads to, as a virtualenv's link to Python does. */
    private void addLink(Path link, String name, int followed) throws StepFailure, IOException, InterruptedException {
        Path written = Files.readSymbolicLink(link);
        Path target = link.resolveSibling(written).normalize();
        Path real = Files.exists(link) ? link.toRealPath() : target;
        if (target.startsWith(output)) {
            boolean holds = !written.isAbsolute()
                    && followed == 0
                    && !Path.of(name).resolveSibling(written).normalize().startsWith("..");
            Tars.addEmpty(tar, Tars.link(name, (holds ? written : wayTo(target, name)).toString(), ALWAYS));
        } else if (real.startsWith(output)) {
            Tars.addEmpty(tar, Tars.link(name, wayTo(real, name).toString(), ALWAYS));
        } else if (linksLeft.decrementAndGet() >= 0
                && Files.exists(link)
                && (real.startsWith(root)
                        ? followed < MOST_FOLDERS_FOLLOWED && !output.startsWith(real)
                        : builtOnTheNode && Files.isRegularFile(real))) {
            add(real, name, followed + 1);
        } else {
            throw new StepFailure(
                    ErrorCode.BAD_ARTIFACT,
                    "expected links that can go with the output and found %s, which leads to %s"
                            .formatted(GitErrors.plain(name), GitErrors.plain(written.toString())));
        }
    }

    /** A script that names the output's own Python by where the build ran. Null for any other file. */
    private byte @Nullable [] movable(Path file, String name) throws IOException {
        String text = Files.readString(file, StandardCharsets.ISO_8859_1);
        Matcher start = PYTHON_SCRIPT.matcher(text);
        if (!start.lookingAt()) {
            return null;
        }
        Path python = Path.of(requireNonNullElse(start.group(1), start.group(2)));
        return python.startsWith(output)
                ? (MOVABLE_START.formatted(wayTo(python, name)) + text.substring(start.end()))
                        .getBytes(StandardCharsets.ISO_8859_1)
                : null;
    }

    /** From the folder of the entry with this name. */
    private Path wayTo(Path target, String name) {
        Path way = requireNonNull(output.resolve(name).getParent()).relativize(target);
        return way.toString().isEmpty() ? Path.of(".") : way;
    }
}
