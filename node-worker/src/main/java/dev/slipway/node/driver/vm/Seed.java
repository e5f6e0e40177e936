package dev.slipway.node.driver.vm;

import dev.slipway.node.driver.SecretFiles;
import dev.slipway.node.driver.Variables;
import dev.slipway.node.driver.Workspace;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.DataFolder;
import dev.slipway.node.journal.GenerationId;
import dev.slipway.schemas.plan.Vm;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The files of cloud-init's NoCloud source. QEMU shows their folder to the guest as a read-only FAT disk. */
final class Seed {

    private static final int LONGEST_HOST_NAME = 63;
    private static final String VENDOR_DATA = "vendor-data";

    /** As the vendor data finds keys. */
    private static final Pattern KEY_BODY = Pattern.compile("AAAA[A-Za-z0-9+/]{40,}");

    private Seed() {}

    /**
     * Cloud-init sets a guest up once for each {@code instance-id}. So that changes with the keys and the user data,
     * and with nothing else: a restart repeats no first boot, and a change is not ignored.
     */
    static void write(Workspace workspace, Vm vm, Variables.FileContent content) throws StepFailure, IOException {
        GenerationId id = workspace.id();
        Path folder = workspace.folder().resolve(Qemu.SEED);
        String userData = content.text();
        String suffix = "-" + id.replica();
        int room = Math.min(id.workload().length(), LONGEST_HOST_NAME - suffix.length());

        // JSON is YAML, and quotes whatever a key's comment holds.
        ObjectNode metaData = JsonNodeFactory.instance.objectNode();
        metaData.put("local-hostname", id.workload().substring(0, room) + suffix);
        vm.getSshKeys().forEach(metaData.putArray("public-keys")::add);
        String identity = String.join(
                "\0", id.environment(), id.workload() + suffix, String.join("\n", vm.getSshKeys()), userData);
        metaData.put("instance-id", "slipway-" + UUID.nameUUIDFromBytes(identity.getBytes(StandardCharsets.UTF_8)));

        DataFolder.deleteTree(folder);
        Files.createDirectories(folder);
        // The instance's ID would tell a good guess at a secret from a bad one.
        for (Map.Entry<String, String> file :
                Map.of("meta-data", metaData + "\n", "user-data", userData).entrySet()) {
            if (content.holdsSecret()) {
                Files.createSymbolicLink(
                        folder.resolve(file.getKey()), new SecretFiles(workspace).write(file.getValue()));
            } else {
                Files.writeString(folder.resolve(file.getKey()), file.getValue());
            }
        }
        // It takes away the keys that have left the plan, and leaves the user data to the user.
        try (InputStream hook = Objects.requireNonNull(Seed.class.getResourceAsStream(VENDOR_DATA))) {
            String keys = vm.getSshKeys().stream()
                    .flatMap(key -> KEY_BODY.matcher(key).results())
                    .map(body -> "# " + body.group() + "\n")
                    .collect(Collectors.joining());
            Files.writeString(
                    folder.resolve(VENDOR_DATA), new String(hook.readAllBytes(), StandardCharsets.UTF_8) + keys);
        }
    }
}
