package dev.slipway.node.driver.container.oci;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Reads the JSON that an image is described in, none of which can be trusted. */
final class Documents {

    static final JsonMapper JSON = JsonMapper.shared();

    /** What registries take for a manifest. */
    private static final long MAX_BYTES = 4 << 20;

    private Documents() {}

    /** @param what such as "a manifest" */
    static JsonNode read(Path file, String what) throws StepFailure, IOException {
        expectSmall(Files.size(file), what);
        try {
            return JSON.readTree(Files.readAllBytes(file));
        } catch (JacksonException e) {
            throw new StepFailure(ErrorCode.BAD_ARTIFACT, "expected " + what + " and found text that is not JSON");
        }
    }

    static void expectSmall(long size, String what) throws StepFailure {
        if (size > MAX_BYTES) {
            throw new StepFailure(
                    ErrorCode.BAD_ARTIFACT, "expected " + what + " of at most 4 MiB and found " + size + " bytes");
        }
    }

    /** A short word that is safe in a message, or else "unknown". */
    static String word(JsonNode value) {
        String text = value.asString("");
        return text.matches("[\\w.+/-]{1,100}") ? text : "unknown";
    }
}
