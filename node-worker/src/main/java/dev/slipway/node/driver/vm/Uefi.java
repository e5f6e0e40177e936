package dev.slipway.node.driver.vm;

import static java.util.Objects.requireNonNull;

import dev.slipway.node.driver.Workspace;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.plan.Firmware;
import dev.slipway.schemas.status.ErrorCode;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Boots the images that need it through UEFI. The firmware is found by the descriptions that QEMU's docs/interop/firmware.json
 * defines, since each distribution has its own paths.
 */
record Uefi(VmSettings settings, Tool qemuImg) {

    /** A link to the firmware, in the workspace of a guest that needs it. */
    private static final String CODE = "uefi-code";

    /** Beside a disk's layer, so that the boot entries stay with what they boot. */
    private static final String VARIABLES = "uefi-variables";

    /** The part of a master boot record that a BIOS runs. */
    private static final int BOOT_CODE_BYTES = 440;

    private record Flash(Path code, Path variables) {}

    /** Fails while the previous version still runs, if the node has no firmware. */
    void prepare(Workspace workspace, Images.Image image, Firmware firmware)
            throws StepFailure, IOException, InterruptedException {
        if (firmware == Firmware.UEFI || (firmware == Firmware.AUTO && lacksBootCode(image))) {
            Flash flash = find().orElseThrow(() -> new StepFailure(
                    ErrorCode.START_FAILED,
                    "expected UEFI firmware on the node, for this image, and found none: install ovmf"));
            Files.createSymbolicLink(workspace.folder().resolve(CODE), flash.code);
            Files.createSymbolicLink(workspace.folder().resolve(VARIABLES), flash.variables);
        }
    }

    /** QEMU's. None for a guest that boots through a BIOS. */
    List<String> options(Workspace workspace, Path disk) throws IOException {
        if (!Files.isSymbolicLink(workspace.folder().resolve(CODE))) {
            return List.of();
        }
        Path template = workspace.folder().resolve(VARIABLES);
        Path own = disk.resolve(VARIABLES);
        // Firmware of another size cannot use them, and the guest then boots from the path that every image has.
        if (!Files.exists(own) || Files.size(own) != Files.size(template)) {
            Files.write(own, Files.readAllBytes(template));
        }
        return List.of(
                "-drive if=pflash,format=raw,readonly=on,file=" + CODE,
                "-drive if=pflash,format=raw,file=" + Qemu.DISK + "/" + VARIABLES);
    }

    private boolean lacksBootCode(Images.Image image) throws IOException, InterruptedException {
        Path folder = requireNonNull(image.file().getParent());
        qemuImg.expect(
                folder,
                "dd",
                "-f",
                image.header().format(),
                "-O",
                "raw",
                "bs=512",
                "count=1",
                "if=" + image.file().getFileName(),
                "of=first-sector");
        return Arrays.equals(
                Arrays.copyOf(Files.readAllBytes(folder.resolve("first-sector")), BOOT_CODE_BYTES),
                new byte[BOOT_CODE_BYTES]);
    }

    /** The first that needs no Secure Boot or confidential computing. */
    private Optional<Flash> find() {
        return settings.firmwareDirs().stream()
                .flatMap(folder -> Stream.ofNullable(
                                new File(folder).listFiles((parent, name) -> name.endsWith(".json")))
                        .flatMap(Stream::of)
                        .sorted())
                .flatMap(file -> describedIn(file).stream())
                .findFirst();
    }

    private static Optional<Flash> describedIn(File file) {
        try {
            JsonNode description = JsonMapper.shared().readTree(file);
            JsonNode code = description.at("/mapping/executable");
            JsonNode variables = description.at("/mapping/nvram-template");
            boolean fits = has(description.path("interface-types"), "uefi")
                    && !has(description.path("features"), "requires-smm")
                    && !has(description.path("features"), "enrolled-keys")
                    && description
                            .path("targets")
                            .valueStream()
                            .anyMatch(target ->
                                    target.path("architecture").asString("").equals("x86_64"))
                    && Stream.of(code, variables)
                            .allMatch(part -> part.path("format").asString("").equals("raw")
                                    && new File(part.path("filename").asString("")).isFile());
            return fits
                    ? Optional.of(new Flash(
                            Path.of(code.path("filename").asString()),
                            Path.of(variables.path("filename").asString())))
                    : Optional.empty();
        } catch (JacksonException notADescription) {
            return Optional.empty();
        }
    }

    private static boolean has(JsonNode list, String word) {
        return list.valueStream().anyMatch(item -> item.asString("").equals(word));
    }
}
