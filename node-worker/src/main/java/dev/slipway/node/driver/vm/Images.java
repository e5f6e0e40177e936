package dev.slipway.node.driver.vm;

import dev.slipway.node.driver.Meter;
import dev.slipway.node.driver.Preparation;
import dev.slipway.node.driver.Steps;
import dev.slipway.node.driver.Workspace;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.machine.Turns;
import dev.slipway.node.transfer.CachedArtifact;
import dev.slipway.node.unpack.Unpacker;
import dev.slipway.schemas.status.Stage;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Puts checked, uncompressed images into workspaces, each as the file {@code DIGEST.image}. They are hard links to the
 * cache's file or to another workspace's, so an image takes its room once, and lasts for as long as anything uses it,
 * whatever the cache evicts.
 */
final class Images {

    private static final String SUFFIX = ".image";
    private static final String UNCHECKED = "unchecked";

    /** What {@code qemu-img check} exits with if an image only wastes room. */
    private static final int LEAKS = 3;

    private final Unpacker unpacker;
    private final Tool qemuImg;

    /** So that replicas wait for the one that is decompressing their image. */
    private final List<Turns> byDigest =
            Stream.generate(() -> new Turns(1)).limit(64).toList();

    Images(Unpacker unpacker, Tool qemuImg) {
        this.unpacker = unpacker;
        this.qemuImg = qemuImg;
    }

    record Image(String digest, Path file, ImageHeader header) {}

    Image install(CachedArtifact cached, Workspace workspace, Preparation preparation)
            throws StepFailure, IOException, InterruptedException {
        String name = cached.sha256() + SUFFIX;
        Turns turns = byDigest.get(Math.floorMod(name.hashCode(), byDigest.size()));
        try (Turns.Turn turn = turns.ask(workspace.id().environment(), workspace)) {
            boolean compressed = unpacker.isCompressed(cached.file());
            if (compressed && !turn.isGranted()) {
                preparation.enter(Stage.QUEUED, "Waiting for an image to be decompressed", null);
            }
            turn.await();
            if (!linkFromNeighbour(workspace, name)) {
                Path unchecked = workspace.folder().resolve(UNCHECKED);
                if (compressed || !link(unchecked, cached.file())) {
                    try (Turns.Turn unused = preparation.awaitDiskTurn()) {
                        expand(cached.file(), workspace.folder(), UNCHECKED, preparation);
                    }
                }
                check(unchecked, workspace);
                Files.move(unchecked, workspace.folder().resolve(name), StandardCopyOption.ATOMIC_MOVE);
            }
        }
        return of(workspace);
    }

    boolean isInstalled(Workspace workspace) {
        String[] names = workspace.folder().toFile().list((folder, name) -> name.endsWith(SUFFIX));
        return names != null && names.length > 0;
    }

    /** The image that was installed here. */
    Image of(Workspace workspace) throws StepFailure, IOException {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(workspace.folder(), "*" + SUFFIX)) {
            for (Path file : files) {
                return new Image(String.valueOf(file.getFileName()).replace(SUFFIX, ""), file, ImageHeader.of(file));
            }
        }
        throw new NoSuchFileException(workspace.folder().resolve("*" + SUFFIX).toString());
    }

    /** Gives a folder the image under this name: as a link, or as a copy if it is on another file system. */
    void share(Image image, Path folder, String name, Steps steps)
            throws StepFailure, IOException, InterruptedException {
        if (!link(folder.resolve(name), image.file())) {
            expand(image.file(), folder, name, steps);
        }
    }

    private void expand(Path file, Path folder, String name, Steps steps)
            throws StepFailure, IOException, InterruptedException {
        var meter = new Meter(Files.size(file));
        if (unpacker.isCompressed(file)) {
            steps.enter(Stage.UNPACKING, "Decompressing the image", meter.at(0));
        } else {
            steps.enter(Stage.COPYING_DISK, "Copying the image", meter.at(0));
        }
        unpacker.expand(file, name, folder, bytes -> steps.progress(meter.at(bytes)));
    }

    private void check(Path image, Workspace workspace) throws StepFailure, IOException, InterruptedException {
        if (ImageHeader.of(image).format().equals(ImageHeader.QCOW2)) {
            Tool.Result result =
                    qemuImg.run(workspace.folder(), "", List.of("check", "-f", ImageHeader.QCOW2, UNCHECKED));
            if (result.code() != 0 && result.code() != LEAKS) {
                throw ImageHeader.refusal("a whole qcow2 image", "a damaged one: " + result.complaint());
            }
        }
    }

    private static boolean linkFromNeighbour(Workspace workspace, String name) throws IOException {
        try (Stream<Path> neighbours =
                Files.list(Objects.requireNonNull(workspace.folder().getParent()))) {
            return neighbours
                    .map(neighbour -> neighbour.resolve(name))
                    .filter(Files::exists)
                    .anyMatch(image -> link(workspace.folder().resolve(name), image));
        }
    }

    private static boolean link(Path link, Path existing) {
        try {
            Files.createLink(link, existing);
            return true;
        } catch (IOException goneOrOnAnotherFileSystem) {
            return false;
        }
    }
}
