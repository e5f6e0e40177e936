package dev.slipway.node.driver.container;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.slipway.node.driver.Launch;
import dev.slipway.node.driver.SecretFiles;
import dev.slipway.node.driver.Variables;
import dev.slipway.node.driver.Workspace;
import dev.slipway.node.driver.container.oci.ImageConfig;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.DataFolder;
import dev.slipway.node.transfer.Sha256;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;

/** A container's volumes and {@code files}. */
record Mounts(Launch launch, ImageConfig image) {

    /** Finds, while the previous version still runs, a path that {@link #options} would refuse. */
    static void check(Workload definition, ImageConfig image) throws StepFailure {
        for (String path : Stream.concat(
                        definition.getVolumes().values().stream(), definition.getFiles().keySet().stream())
                .toList()) {
            if (path.contains(":")) {
                throw new StepFailure(
                        ErrorCode.START_FAILED,
                        "expected a path without ':' in a container and found " + image.absolute(path));
            }
        }
    }

    /** Where the instance keeps what it stores in the image's own volumes. */
    static Path instanceData(Workspace workspace) {
        return workspace.folder().resolve("image-volumes");
    }

    /** The image's {@code VOLUME}s that no volume of the plan holds. */
    List<String> unplanned() {
        List<String> planned = launch.definition().getVolumes().values().stream()
                .map(image::absolute)
                .toList();
        return image.volumes().stream()
                .map(image::absolute)
                .filter(path -> !path.contains(":") && !path.equals("/"))
                .filter(path -> launch.definition().getFiles().keySet().stream()
                        .map(image::absolute)
                        .noneMatch(path::equals))
                .filter(path -> planned.stream().noneMatch(volume -> isWithin(path, volume)))
                .distinct()
                .toList();
    }

    /** The node's folders, by their paths in the container. */
    Map<String, Path> folders() throws IOException {
        Map<String, Path> folders = new TreeMap<>();
        launch.definition()
                .getVolumes()
                .forEach((name, path) -> folders.put(
                        image.absolute(path), requireNonNull(launch.volumes().get(name))));
        for (String path : unplanned()) {
            folders.put(
                    path,
                    Files.createDirectories(instanceData(launch.workspace()).resolve(Sha256.of(path))));
        }
        return folders;
    }

    /** For Podman. Writes the files afresh. */
    List<String> options(Map<String, Variables.FileContent> files) throws StepFailure, IOException {
        List<String> options = new ArrayList<>();
        folders().forEach((path, folder) -> options.add("--volume=" + folder + ":" + path + ":z"));
        Path folder = launch.workspace().folder().resolve("files");
        DataFolder.deleteTree(folder);
        Files.createDirectory(folder);
        for (Map.Entry<String, Variables.FileContent> entry : files.entrySet()) {
            Variables.FileContent content = entry.getValue();
            Path file = content.holdsSecret()
                    ? new SecretFiles(launch.workspace()).write(content.text())
                    : Files.writeString(folder.resolve(Integer.toString(options.size())), content.text());
            Files.setPosixFilePermissions(
                    file, PosixFilePermissions.fromString(content.isScript() ? "rwxr-xr-x" : "rw-r--r--"));
            options.add("--volume=" + file + ":" + image.absolute(entry.getKey()) + ":z,U");
        }
        return options;
    }

    /**
     * The runtime would make the folders that lead to a file for root. Podman gives those that it makes while it copies to the
     * image's user, and leaves the others alone. So an empty file is copied to where each one will be mounted.
     */
    void makeFoldersForFiles(Container container) throws IOException, InterruptedException {
        if (image.runsAsRoot()) {
            return;
        }
        Map<String, Path> folders = folders();
        Map<String, List<Path>> byMount = new TreeMap<>();
        for (String written : launch.definition().getFiles().keySet()) {
            String file = image.absolute(written);
            String mount = folders.keySet().stream()
                    .filter(path -> isWithin(file, path))
                    .max(Comparator.comparingInt(String::length))
                    .orElse("/");
            Path below = Path.of(mount).relativize(Path.of(file));
            // In a volume, the copy could replace data.
            if (below.getParent() != null
                    && (!folders.containsKey(mount)
                            || Files.notExists(folders.get(mount).resolve(below.getParent())))) {
                byMount.computeIfAbsent(mount, unused -> new ArrayList<>()).add(below);
            }
        }
        for (Map.Entry<String, List<Path>> mount : byMount.entrySet()) {
            container.unpack(tarOfEmpty(mount.getValue()), mount.getKey());
        }
    }

    /** Docker makes a missing one, and Podman does so only for the image's own.  So an empty file is copied there. */
    void makeWorkingFolder(Container container) throws IOException, InterruptedException {
        String folder = launch.definition().getWorkingDir();
        if (folder != null
                && folders().keySet().stream()
                        .noneMatch(volume -> image.absolute(folder).equals(volume))) {
            container.unpack(
                    tarOfEmpty(List.of(Path.of("/").relativize(Path.of(image.absolute(folder), ".slipway")))), "/");
        }
    }

    private Path tarOfEmpty(List<Path> files) throws IOException {
        Path archive = launch.workspace().folder().resolve("mount-points.tar");
        try (var tar = new TarArchiveOutputStream(Files.newOutputStream(archive), UTF_8.name())) {
            tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
            for (Path file : files) {
                tar.putArchiveEntry(new TarArchiveEntry(file.toString()));
                tar.closeArchiveEntry();
            }
        }
        return archive;
    }

    private static boolean isWithin(String path, String folder) {
        return (path + "/").startsWith(folder + "/");
    }
}
