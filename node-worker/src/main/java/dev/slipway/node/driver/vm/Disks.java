package dev.slipway.node.driver.vm;

import static java.util.Objects.requireNonNull;

import dev.slipway.node.driver.Steps;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.AvroFile;
import dev.slipway.node.journal.DataFolder;
import dev.slipway.schemas.journal.DiskEntry;
import dev.slipway.schemas.status.Stage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The disks in a VM's volume: a folder for each image, named by its digest, with the image and the copy-on-write layer
 * over it. A disk is a draft until a guest has come up from it. Even a draft may hold somebody's work, so only {@link
 * #dispose} deletes a disk. Folders appear and go by a rename, so a crash leaves no half of a disk.
 */
final class Disks {

    static final String LAYER = "layer.qcow2";

    private static final String BASE = "base";
    private static final String ENTRY = "disk.avro";
    private static final String SCRATCH = "scratch";
    private static final String FAILED = ".failed-";
    private static final Pattern NAME = Pattern.compile("[0-9a-f]{64}(" + Pattern.quote(FAILED) + "\\d+)?");

    private final Images images;
    private final Tool qemuImg;

    Disks(Images images, Tool qemuImg) {
        this.images = images;
        this.qemuImg = qemuImg;
    }

    /** The folder of this image's disk, which is made if need be and is at least this large. */
    Path open(Path volume, Images.Image image, long size, Steps steps)
            throws StepFailure, IOException, InterruptedException {
        Path disk = volume.resolve(image.digest());
        if (Files.exists(disk) && entryOf(disk).getDraft()) {
            setAside(disk, steps);
        }
        if (!Files.exists(disk)) {
            create(disk, image, steps);
        }
        grow(disk.resolve(LAYER), "disk", size, qemuImg, steps);
        return disk;
    }

    /** @param name what to call it */
    static void grow(Path file, String name, long size, Tool qemuImg, Steps steps)
            throws IOException, InterruptedException {
        long wanted = Math.floorDiv(size + ImageHeader.SECTOR - 1, ImageHeader.SECTOR) * ImageHeader.SECTOR;
        long present = ImageHeader.sizeOfLayer(file);
        if (wanted > present) {
            qemuImg.expect(
                    requireNonNull(file.getParent()),
                    "resize",
                    "-f",
                    ImageHeader.QCOW2,
                    String.valueOf(file.getFileName()),
                    Long.toString(wanted));
            steps.note("Grew the " + name + " to " + wanted + " bytes");
        } else if (wanted < present) {
            steps.note("The " + name + " keeps its " + present + " bytes: a disk never shrinks");
        }
    }

    /** A guest has come up from this disk, which makes it the latest one and no draft. */
    static void markInUse(Path disk) throws IOException {
        Map<Path, DiskEntry> others = list(Objects.requireNonNull(disk.getParent()));
        DiskEntry own = others.remove(disk);
        long latest =
                others.values().stream().mapToLong(DiskEntry::getSequence).max().orElse(0);
        if (own == null || own.getSequence() <= latest) {
            AvroFile.write(disk.resolve(ENTRY), new DiskEntry(false, latest + 1));
        }
    }

    /** Deletes the drafts, and all other disks but this image's and the one that a rollback would return to. */
    static void dispose(Path volume, Images.Image image, Steps steps) throws IOException {
        Map<Path, DiskEntry> disks = list(volume);
        Path own = volume.resolve(image.digest());
        Optional<Path> previous = disks.entrySet().stream()
                .filter(disk -> !disk.getKey().equals(own) && !disk.getValue().getDraft())
                .max(Comparator.comparingLong(disk -> disk.getValue().getSequence()))
                .map(Map.Entry::getKey);
        previous.ifPresent(disks::remove);
        for (Map.Entry<Path, DiskEntry> disk : disks.entrySet()) {
            if (disk.getValue().getDraft() || !disk.getKey().equals(own)) {
                discard(disk.getKey());
                steps.note("Deleted the disposable disk " + disk.getKey().getFileName());
            }
        }
    }

    /** The names of all disks but the one that a guest last came up from, or else but the latest draft. */
    static Set<String> formerAndFailed(Path volume) throws IOException {
        Map<Path, DiskEntry> disks = list(volume);
        disks.entrySet().stream()
                .filter(disk -> !String.valueOf(disk.getKey().getFileName()).contains(FAILED))
                .max(Comparator.comparingLong((Map.Entry<Path, DiskEntry> disk) ->
                                disk.getValue().getSequence())
                        .thenComparingLong(disk -> disk.getKey().toFile().lastModified()))
                .map(Map.Entry::getKey)
                .ifPresent(disks::remove);
        return disks.keySet().stream()
                .map(disk -> String.valueOf(disk.getFileName()))
                .collect(Collectors.toSet());
    }

    /** A first boot that failed half-way would not be repeated on the disk that it left. */
    private static void setAside(Path draft, Steps steps) throws IOException {
        Path aside = Stream.iterate(1, number -> number + 1)
                .map(number -> draft.resolveSibling(draft.getFileName() + FAILED + number))
                .filter(name -> !Files.exists(name))
                .findFirst()
                .orElseThrow();
        Files.move(draft, aside, StandardCopyOption.ATOMIC_MOVE);
        steps.note("The guest never came up from its last disk, which is kept as " + aside.getFileName());
    }

    private void create(Path disk, Images.Image image, Steps steps)
            throws StepFailure, IOException, InterruptedException {
        steps.enter(Stage.COPYING_DISK, "Making a copy-on-write disk over the image", null);
        Path scratch = disk.resolveSibling(SCRATCH);
        DataFolder.deleteTree(scratch);
        Files.createDirectory(scratch);
        images.share(image, scratch, BASE, steps);
        qemuImg.expect(
                scratch,
                "create",
                "-f",
                ImageHeader.QCOW2,
                "-b",
                BASE,
                "-F",
                image.header().format(),
                LAYER);
        AvroFile.write(scratch.resolve(ENTRY), new DiskEntry(true, 0L));
        Files.move(scratch, disk, StandardCopyOption.ATOMIC_MOVE);
    }

    private static void discard(Path disk) throws IOException {
        Path scratch = disk.resolveSibling(SCRATCH);
        DataFolder.deleteTree(scratch);
        Files.move(disk, scratch, StandardCopyOption.ATOMIC_MOVE);
        DataFolder.deleteTree(scratch);
    }

    private static Map<Path, DiskEntry> list(Path volume) throws IOException {
        Map<Path, DiskEntry> disks = new HashMap<>();
        try (Stream<Path> folders = Files.list(volume)) {
            for (Path folder : folders.toList()) {
                if (NAME.matcher(String.valueOf(folder.getFileName())).matches()) {
                    disks.put(folder, entryOf(folder));
                }
            }
        }
        return disks;
    }

    /** A disk whose entry is lost may have been in use, so it is no draft. */
    private static DiskEntry entryOf(Path disk) throws IOException {
        return AvroFile.read(disk.resolve(ENTRY), DiskEntry.class).orElseGet(() -> new DiskEntry(false, 0L));
    }
}
