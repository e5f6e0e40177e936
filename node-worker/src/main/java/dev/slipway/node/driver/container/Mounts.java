package dev.slipway.node.driver.container;

import dev.slipway.node.driver.Launch;
import dev.slipway.node.driver.SecretFiles;
import dev.slipway.node.driver.Variables;
import dev.slipway.node.driver.container.oci.ImageConfig;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.DataFolder;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** A container's volumes and {@code files}, as options for Podman. */
final class Mounts {

    private Mounts() {}

    /** Writes the files afresh. */
    static List<String> options(Launch launch, Map<String, Variables.FileContent> files, ImageConfig image)
            throws StepFailure, IOException {
        List<String> options = new ArrayList<>();
        for (Map.Entry<String, String> volume : launch.definition().getVolumes().entrySet()) {
            Path folder = Objects.requireNonNull(launch.volumes().get(volume.getKey()));
            // A new volume is given to the image's user. The owners of data are never changed.
            options.add(bind(folder, volume.getValue(), isEmpty(folder) ? "z,U" : "z"));
        }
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
            options.add(bind(file, image.absolute(entry.getKey()), "z,U"));
        }
        return options;
    }

    /** Finds, while the previous version still runs, a path that {@link #options} would refuse. */
    static void check(Workload definition, ImageConfig image) throws StepFailure {
        for (String path : Stream.concat(
                        definition.getVolumes().values().stream(), definition.getFiles().keySet().stream())
                .toList()) {
            mountable(image.absolute(path));
        }
    }

    private static String bind(Path source, String target, String flags) throws StepFailure {
        return "--volume=" + source + ":" + mountable(target) + ":" + flags;
    }

    private static String mountable(String path) throws StepFailure {
        if (path.contains(":")) {
            throw new StepFailure(
                    ErrorCode.START_FAILED, "expected a path without ':' in a container and found " + path);
        }
        return path;
    }

    private static boolean isEmpty(Path folder) {
        String[] names = folder.toFile().list();
        return names != null && names.length == 0;
    }
}
