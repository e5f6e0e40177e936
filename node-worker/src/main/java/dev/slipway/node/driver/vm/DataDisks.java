package dev.slipway.node.driver.vm;

import static java.util.Objects.requireNonNull;

import dev.slipway.node.driver.Launch;
import dev.slipway.node.driver.Steps;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.plan.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A VM's {@code volumes}: an empty disk in each, which stays whatever becomes of the image. */
record DataDisks(Tool qemuImg) {

    private static final String FILE = "data.qcow2";
    private static final String DRAFT = "draft";

    /** From each volume's name to the device as udev names it in the guest. */
    static Map<String, String> devicesOf(Workload definition) {
        Map<String, String> devices = new TreeMap<>(definition.getVolumes());
        devices.replaceAll((name, size) -> "/dev/disk/by-id/virtio-" + name);
        return devices;
    }

    /** Makes or grows them, and returns QEMU's options, in the order of their names. */
    List<String> open(Launch launch, Steps steps) throws StepFailure, IOException, InterruptedException {
        List<String> options = new ArrayList<>();
        for (Map.Entry<String, String> volume :
                new TreeMap<>(launch.definition().getVolumes()).entrySet()) {
            String name = volume.getKey();
            Path folder = requireNonNull(launch.volumes().get(name));
            if (!Files.exists(folder.resolve(FILE))) {
                Files.deleteIfExists(folder.resolve(DRAFT));
                qemuImg.expect(folder, "create", "-f", ImageHeader.QCOW2, DRAFT, volume.getValue());
                Files.move(folder.resolve(DRAFT), folder.resolve(FILE), StandardCopyOption.ATOMIC_MOVE);
            }
            requireWhole(folder.resolve(FILE));
            Disks.grow(folder.resolve(FILE), "disk " + name, Long.parseLong(volume.getValue()), qemuImg, steps);
            Path link = launch.workspace().folder().resolve("volume-" + name);
            Files.deleteIfExists(link);
            Files.createSymbolicLink(link, folder);
            options.add(
                    "-drive if=none,id=volume-%1$s,format=qcow2,discard=unmap,file=volume-%1$s/%2$s -device virtio-blk-pci,drive=volume-%1$s,serial=%1$s"
                            .formatted(name, FILE));
        }
        return options;
    }

    /** A container may have had this volume before, and left a link, or a disk that names one of the node's files. */
    private static void requireWhole(Path disk) throws StepFailure, IOException {
        if (!Files.isRegularFile(disk, LinkOption.NOFOLLOW_LINKS)
                || !ImageHeader.of(disk).format().equals(ImageHeader.QCOW2)) {
            throw ImageHeader.refusal("a qcow2 disk as " + FILE + " in the volume", "something else");
        }
    }
}
