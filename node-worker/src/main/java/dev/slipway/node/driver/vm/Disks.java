package dev.slipway.node.driver.vm;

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
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The disks in a VM's volume: a folder for each image, named by its digest, with the image and the copy-on-write layer
 * over it. A disk is a draft until a guest has come up from it. Disks of earlier images stay, so that a rollback finds
 * its data again. Folders appear and go by a rename, so a crash leaves no half of a disk.
 */
final class Disks {

    static final String LAYER = "layer.qcow2";

    private static final String BASE = "base";
    private static final String ENTRY = "disk.avro";
    private static final String SCRATCH = "scratch";
    private static final Pattern DIGEST = Pattern.compile("[0-9a-f]{64}");

    private final Images images;
    private final Tool qemuImg;
    private final int formerDisks;

    Disks(Images images, Tool qemuImg, int formerDisks) {
        this.images = images;
        this.qemuImg = qemuImg;
        this.formerDisks = formerDisks;
    }

    /** The folder of this image's disk, which is made if need be and is at least this large. */
    Path open(Path volume, Images.Image image, long size, Steps steps)
            throws StepFailure, IOException, InterruptedException {
        // A first boot that failed half-way would not be repeated on the disk that it left.
        for (Map.Entry<Path, DiskEntry> disk : list(volume).entrySet()) {
            if (disk.getValue().getDraft()) {
                discard(disk.getKey());
            }
        }
        Path disk = volume.resolve(image.digest());
        if (!Files.exists(disk)) {
            create(disk, image, steps);
        }
        long wanted = Math.floorDiv(size + ImageHeader.SECTOR - 1, ImageHeader.SECTOR) * ImageHeader.SECTOR;
        long present = ImageHeader.sizeOfLayer(disk.resolve(LAYER));
        if (wanted > present) {
            qemuImg.expect(disk, "resize", "-f", ImageHeader.QCOW2, LAYER, Long.toString(wanted));
            steps.note("Grew the disk to " + wanted + " bytes");
        } else if (wanted < present) {
            steps.note("The disk keeps its " + present + " bytes: a disk never shrinks");
        }
        return disk;
    }

    /** A guest has come up from this disk, so it is kept from now on, in place of the oldest. */
    void keep(Path disk) throws IOException {
        Map<Path, DiskEntry> others = list(Objects.requireNonNull(disk.getParent()));
        DiskEntry own = others.remove(disk);
        long latest =
                others.values().stream().mapToLong(DiskEntry::getSequence).max().orElse(0);
        if (own == null || own.getSequence() <= latest) {
            AvroFile.write(disk.resolve(ENTRY), new DiskEntry(false, latest + 1));
        }
        List<Path> surplus = others.entrySet().stream()
                .sorted(Map.Entry.comparingByValue(
                        Comparator.comparingLong(DiskEntry::getSequence).reversed()))
                .skip(formerDisks)
                .map(Map.Entry::getKey)
                .toList();
        for (Path former : surplus) {
            discard(former);
        }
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

    /** A disk whose entry is lost may hold data, so it is no draft. */
    private static Map<Path, DiskEntry> list(Path volume) throws IOException {
        Map<Path, DiskEntry> disks = new HashMap<>();
        try (Stream<Path> folders = Files.list(volume)) {
            for (Path folder : folders.toList()) {
                if (DIGEST.matcher(String.valueOf(folder.getFileName())).matches()) {
                    disks.put(
                            folder,
                            AvroFile.read(folder.resolve(ENTRY), DiskEntry.class)
                                    .orElseGet(() -> new DiskEntry(false, 0L)));
                }
            }
        }
        return disks;
    }
}
