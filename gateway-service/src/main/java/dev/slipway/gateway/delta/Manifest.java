package dev.slipway.gateway.delta;

import dev.slipway.delta.DeltaException;
import dev.slipway.gateway.blob.Blobs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What an image's manifest, or an index of such, names for one platform. */
final class Manifest {
    static final int MOST_NESTED_INDEXES = 4;

    private static final long LARGEST = 4 << 20;

    /** @param size the manifest's word */
    record Part(Piece piece, long size) {}

    private Manifest() {}

    /**
     * Of an index, every variant of the platform, since the node chooses among those. Empty if it has none.
     *
     * @param platform such as {@code linux/amd64}
     */
    static List<Part> partsOf(Piece piece, Path file, String platform) throws IOException {
        JsonNode json = read(file);
        boolean isIndex = json.has("manifests");
        Stream<JsonNode> descriptors = isIndex
                ? json.path("manifests").valueStream().filter(entry -> suits(entry, platform))
                : Stream.concat(
                        Stream.of(json.path("config")), json.path("layers").valueStream());
        List<Part> parts = descriptors
                .map(descriptor -> new Part(
                        piece.with(
                                isIndex ? Piece.Kind.MANIFEST : Piece.Kind.LAYER,
                                descriptor.path("digest").asString("").replaceFirst("^sha256:", "")),
                        descriptor.path("size").asLong(0)))
                .distinct()
                .toList();
        if (!parts.stream().allMatch(part -> Blobs.isDigest(part.piece.id()))) {
            throw new DeltaException("a manifest without the SHA-256 of each part");
        }
        return parts;
    }

    private static JsonNode read(Path file) throws IOException {
        if (Files.size(file) > LARGEST) {
            throw new DeltaException("a manifest of more than 4 MiB");
        }
        try {
            return JsonMapper.shared().readTree(file);
        } catch (JacksonException e) {
            throw new DeltaException("a manifest that is not JSON");
        }
    }

    private static boolean suits(JsonNode entry, String platform) {
        JsonNode builtFor = entry.path("platform");
        return builtFor.isMissingNode()
                || platform.equals(builtFor.path("os").asString("") + "/"
                        + builtFor.path("architecture").asString(""));
    }
}
