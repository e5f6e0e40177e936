package dev.slipway.node.transfer;

import dev.slipway.node.journal.GenerationId;
import dev.slipway.schemas.wire.AvroBytes;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Reads the file that {@code slipway bundle} has written: a tar of a list, and then of the files that it names. */
public final class BundleLoader {
    private static final String LIST = "bundle.json";
    private static final int LONGEST_LIST = 16 << 20;
    private static final Pattern NAME = Pattern.compile("[a-z0-9-]{1,63}");

    /** What has been loaded. */
    public record Summary(String environment, long version, int files, long bytes) {}

    /** The file is no bundle, or not a whole one. The message completes "expected a bundle and found". */
    public static final class BadBundleException extends Exception {
        private static final long serialVersionUID = 1;

        BadBundleException(String found) {
            super(found);
        }
    }

    private BundleLoader() {}

    /** The files before a damaged one stay loaded. */
    public static Summary load(Path bundle, Path dataFolder) throws BadBundleException, IOException {
        AvroBytes.trustGeneratedClasses();
        Arrivals arrivals = Arrivals.in(dataFolder);
        try (var tar = new TarArchiveInputStream(new BufferedInputStream(Files.newInputStream(bundle)))) {
            JsonNode list = readList(tar);
            String environment = list.path("environment").asString("");
            Map<String, List<JsonNode>> awaited = list.path("files")
                    .valueStream()
                    .collect(Collectors.groupingBy(
                            file -> file.path("sha256").asString(""), HashMap::new, Collectors.toList()));
            int files = awaited.size();
            long bytes = 0;
            for (TarArchiveEntry entry = next(tar); entry != null; entry = next(tar)) {
                String sha256 = entry.getName().replaceFirst("^sha256/", "");
                List<JsonNode> users = awaited.remove(sha256);
                if (users == null || !Sha256.isOne(sha256)) {
                    throw new BadBundleException("a file in it that its list does not name");
                } else if (entry.getSize() > Files.size(bundle) - tar.getBytesRead()) {
                    throw new BadBundleException("one that is cut short");
                }
                bytes += arrivals.add(sha256, tar, receiptsOf(users), usesOf(environment, users))
                        .orElseThrow(() -> new BadBundleException("that sha256:" + sha256 + " in it is damaged"));
            }
            if (!awaited.isEmpty()) {
                throw new BadBundleException("one that is cut short");
            }
            return new Summary(environment, list.path("version").asLong(0), files, bytes);
        }
    }

    private static JsonNode readList(TarArchiveInputStream tar) throws BadBundleException {
        try {
            TarArchiveEntry first = tar.getNextEntry();
            JsonNode list = first != null && first.getName().equals(LIST)
                    ? JsonMapper.shared().readTree(tar.readNBytes(LONGEST_LIST))
                    : JsonMapper.shared().missingNode();
            if (NAME.matcher(list.path("environment").asString("")).matches()) {
                return list;
            }
        } catch (IOException | JacksonException | IllegalArgumentException e) {
            // As for any other file that is none.
        }
        throw new BadBundleException("a file of another kind");
    }

    private static @Nullable TarArchiveEntry next(TarArchiveInputStream tar) throws BadBundleException {
        try {
            return tar.getNextEntry();
        } catch (IOException | IllegalArgumentException e) {
            throw new BadBundleException("one that is damaged or cut short");
        }
    }

    private static List<String> receiptsOf(List<JsonNode> users) {
        return users.stream()
                .flatMap(file -> file.path("receipts").valueStream())
                .map(receipt -> receipt.asString(""))
                .filter(Sha256::isOne)
                .distinct()
                .toList();
    }

    private static List<String> usesOf(String environment, List<JsonNode> users) {
        return users.stream()
                .flatMap(file -> {
                    var id = new GenerationId(environment, file.path("workload").asString(""), 0, 0);
                    return (file.path("partOfAnImage").asBoolean(false)
                                    ? Lineage.ofLayers(id, Set.of())
                                    : Lineage.of(id, file.path("fileName").asString("")))
                            .uses().stream();
                })
                .distinct()
                .toList();
    }
}
