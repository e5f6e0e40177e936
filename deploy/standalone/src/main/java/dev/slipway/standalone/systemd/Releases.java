package dev.slipway.standalone.systemd;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.util.DigestUtils;
import org.springframework.util.FileSystemUtils;

/**
 * Copies of the program that only root can change and every user can read, wherever the archive was unpacked. A service names
 * its copy through a link, and an earlier copy stays for as long as a process runs from it, as a WAR does.
 */
public final class Releases {

    private static final Path FOLDER = Path.of("/usr/local/lib/slipway");
    private static final Path COMMAND = Path.of("/usr/local/bin/slipway");
    private static final String PREFIX = "release-";
    private static final int NAME_DIGITS = 12;

    private Releases() {}

    /** The launcher behind a service's link. */
    static Path launcherOf(String service) {
        return launcherIn(FOLDER.resolve(service));
    }

    static Path launcherIn(Path release) {
        return release.resolve("bin/slipway");
    }

    /** Copies an installation, unless the same files are there. */
    public static Path add(Path home) throws IOException, InterruptedException {
        Path release = FOLDER.resolve(PREFIX + digestOf(home).substring(0, NAME_DIGITS));
        if (Files.notExists(release)) {
            Path draft = FOLDER.resolve("draft");
            FileSystemUtils.deleteRecursively(draft);
            SystemTool.run("install", "--directory", "--mode=755", FOLDER.toString(), draft.toString());
            SystemTool.run(
                    "cp",
                    "-R",
                    "-L",
                    home.resolve("bin").toString(),
                    home.resolve("lib").toString(),
                    draft.toString());
            SystemTool.run("chmod", "-R", "u=rwX,go=rX", draft.toString());
            SystemTool.run("sync", "--file-system", draft.toString());
            Files.move(draft, release, StandardCopyOption.ATOMIC_MOVE);
        }
        return release;
    }

    /** Also puts {@code slipway} on the PATH, unless another program has that name there. */
    static void link(String service, Path release) throws IOException {
        relink(FOLDER.resolve(service), release);
        if (Files.notExists(COMMAND, LinkOption.NOFOLLOW_LINKS) || commandIsOurs()) {
            relink(COMMAND, launcherIn(release));
        }
    }

    static void unlink(String service) throws IOException {
        Files.deleteIfExists(FOLDER.resolve(service));
    }

    static boolean isLinked(String service) {
        return Files.isSymbolicLink(FOLDER.resolve(service));
    }

    /** Deletes the copies that no link leads to and no process names. */
    public static void sweep() throws IOException {
        List<String> uses = new ArrayList<>();
        ProcessHandle.allProcesses()
                .forEach(process -> process.info().commandLine().ifPresent(uses::add));
        if (commandIsOurs()) {
            uses.add(Files.readSymbolicLink(COMMAND).toString());
        }
        List<Path> entries;
        try (Stream<Path> listed = Files.list(FOLDER)) {
            entries = listed.toList();
        }
        for (Path entry : entries) {
            if (Files.isSymbolicLink(entry)) {
                uses.add(Files.readSymbolicLink(entry).toString());
            }
        }
        for (Path entry : entries) {
            if (entry.getFileName().toString().startsWith(PREFIX)
                    && uses.stream().noneMatch(use -> use.contains(entry.toString()))) {
                FileSystemUtils.deleteRecursively(entry);
            }
        }
    }

    private static boolean commandIsOurs() throws IOException {
        return Files.isSymbolicLink(COMMAND) && Files.readSymbolicLink(COMMAND).startsWith(FOLDER);
    }

    private static void relink(Path link, Path target) throws IOException {
        Path draft = link.resolveSibling(link.getFileName() + ".new");
        Files.deleteIfExists(draft);
        Files.move(Files.createSymbolicLink(draft, target), link, StandardCopyOption.ATOMIC_MOVE);
    }

    private static String digestOf(Path home) throws IOException {
        var listing = new StringBuilder();
        for (String folder : List.of("bin", "lib")) {
            try (Stream<Path> files = Files.walk(home.resolve(folder))) {
                for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                    try (InputStream content = Files.newInputStream(file)) {
                        listing.append(home.relativize(file)).append(DigestUtils.md5DigestAsHex(content));
                    }
                }
            }
        }
        return DigestUtils.md5DigestAsHex(listing.toString().getBytes(UTF_8));
    }
}
