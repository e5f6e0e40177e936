package dev.slipway.node.driver.container.oci;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** A manifest or an index, Docker's or OCI's. They are told by their content, since a cache keeps no media type. */
record Manifest(JsonNode json) {

    static final int MAX_LAYERS = 500;
    private static final Set<String> CONFIG_TYPES =
            Set.of("application/vnd.oci.image.config.v1+json", "application/vnd.docker.container.image.v1+json");

    static Manifest read(Path file) throws StepFailure, IOException {
        JsonNode json = Documents.read(file, "a manifest");
        int version = json.path("schemaVersion").asInt(0);
        if (version != 2) {
            throw bad(
                    "a manifest of schema 2",
                    version == 1 ? "schema 1; push the image again with a current tool" : "other JSON");
        }
        return new Manifest(json);
    }

    boolean isIndex() {
        return json.has("manifests");
    }

    /** The entry of an index that suits this platform best. Of equals, the first. */
    Blob entryFor(Platform node) throws StepFailure {
        List<JsonNode> entries = json.path("manifests").valueStream().toList();
        Optional<JsonNode> best = entries.stream()
                .filter(entry -> !entry.has("platform") || node.runs(platformOf(entry)))
                .min(Comparator.comparingInt(
                        entry -> entry.has("platform") ? node.distanceTo(platformOf(entry)) : Integer.MAX_VALUE));
        if (best.isEmpty()) {
            String offered = entries.stream()
                    .map(entry -> platformOf(entry).toString())
                    .filter(name -> !name.startsWith("unknown"))
                    .distinct()
                    .limit(12)
                    .collect(Collectors.joining(", "));
            throw bad("an image for " + node, offered.isEmpty() ? "none" : offered);
        }
        return Blob.of(best.get());
    }

    Blob config() throws StepFailure {
        String type = Documents.word(json.path("config").path("mediaType"));
        if (!CONFIG_TYPES.contains(type)) {
            throw bad("a container image", "an artifact of the type " + type);
        }
        return Blob.of(json.path("config"));
    }

    /** Lowest first, each once. */
    List<Blob> layers() throws StepFailure {
        JsonNode descriptors = json.path("layers");
        if (descriptors.size() > MAX_LAYERS) {
            throw bad("at most " + MAX_LAYERS + " layers", Integer.toString(descriptors.size()));
        }
        List<Blob> layers = new ArrayList<>();
        for (JsonNode descriptor : descriptors) {
            layers.add(Blob.of(descriptor));
        }
        return layers.stream().distinct().toList();
    }

    private static Platform platformOf(JsonNode entry) {
        return Platform.of(entry.path("platform"));
    }

    private static StepFailure bad(String expected, String found) {
        return new StepFailure(ErrorCode.BAD_ARTIFACT, "expected " + expected + " and found " + found);
    }
}
