package dev.slipway.node.driver.vm;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * What a disk image says about itself. It is read here and not by {@code qemu-img}, because an image that names another
 * file must be refused before any program follows that name: the guest would get to read that file of the node's.
 *
 * @param format as QEMU spells it; QEMU is always told, and never guesses
 * @param size as the guest sees it
 */
record ImageHeader(String format, long size) {

    static final String QCOW2 = "qcow2";
    static final int SECTOR = 512;

    private static final int QCOW_MAGIC = 0x514649fb;
    private static final short BOOT_SIGNATURE = 0x55aa;

    // Offsets and values from QEMU's docs/interop/qcow2.
    private static final int VERSION = 4;
    private static final int BACKING_FILE = 8;
    private static final int SIZE = 24;
    private static final int ENCRYPTION = 32;
    private static final int INCOMPATIBLE_FEATURES = 72;
    private static final long EXTERNAL_DATA_FILE = 1 << 2;

    static ImageHeader of(Path image) throws StepFailure, IOException {
        ByteBuffer start = firstSector(image);
        if (start.limit() == SECTOR && start.getInt(0) == QCOW_MAGIC) {
            return ofQcow(start);
        }
        if (start.limit() == SECTOR && start.getShort(SECTOR - Short.BYTES) == BOOT_SIGNATURE) {
            return new ImageHeader("raw", Files.size(image));
        }
        throw refusal(
                "a qcow2 image or a raw disk with a boot sector",
                "neither; take the image out of an archive, or convert another format with qemu-img convert");
    }

    /** For a qcow2 file of the node's own making, which does have a backing file. */
    static long sizeOfLayer(Path layer) throws IOException {
        return firstSector(layer).getLong(SIZE);
    }

    static StepFailure refusal(String expected, String found) {
        return new StepFailure(ErrorCode.BAD_ARTIFACT, "expected " + expected + " and found " + found);
    }

    private static ByteBuffer firstSector(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return ByteBuffer.wrap(in.readNBytes(SECTOR));
        }
    }

    private static ImageHeader ofQcow(ByteBuffer header) throws StepFailure {
        int version = header.getInt(VERSION);
        if (version != 2 && version != 3) {
            throw refusal("version 2 or 3 of the qcow format", "version " + version);
        }
        if (header.getLong(BACKING_FILE) != 0) {
            throw incomplete("backing file");
        }
        if (version == 3 && (header.getLong(INCOMPATIBLE_FEATURES) & EXTERNAL_DATA_FILE) != 0) {
            throw incomplete("data file");
        }
        if (header.getInt(ENCRYPTION) != 0) {
            throw refusal("an image that is not encrypted", "an encrypted one");
        }
        return new ImageHeader(QCOW2, header.getLong(SIZE));
    }

    private static StepFailure incomplete(String other) {
        return refusal(
                "an image that is complete in itself",
                "one that names a " + other + "; qemu-img convert makes one file of the two");
    }
}
