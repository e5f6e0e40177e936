package dev.slipway.node.machine;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.node.NodeSettings;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.OwnKeys;
import dev.slipway.schemas.link.Keys;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.plan.SecretNames;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/**
 * The values of a generation's secrets. One of the cluster's comes sealed with the generation, and stays as it came. Any
 * other is a file in the secrets folder, which is read when it is needed, so a restart picks up a new value.
 */
@Component
public final class Secrets {

    private static final Logger log = LoggerFactory.getLogger(Secrets.class);

    /** Linux takes no variable above 128 KiB. */
    private static final int MAX_BYTES = 120 << 10;

    private static final int MOST_FILES_LISTED = 1_000;

    private final Path root;
    private final OwnKeys keys;

    Secrets(NodeSettings settings, OwnKeys keys) {
        root = settings.secretsFolder();
        this.keys = keys;
    }

    /** From the name of each secret that an instance is started with to its value. */
    public Map<String, String> held(String environment, Generation generation) throws StepFailure {
        return read(environment, generation, SecretNames.held(generation.getDefinition()), ErrorCode.START_FAILED);
    }

    /** The values of those that can be read. */
    public List<String> readPresent(String environment, Generation generation) {
        List<String> values = new ArrayList<>();
        for (String name : SecretNames.held(generation.getDefinition())) {
            try {
                values.addAll(read(environment, generation, Set.of(name), ErrorCode.START_FAILED)
                        .values());
            } catch (StepFailure e) {
                log.warn("A secret cannot be masked in output: {}", e.getMessage());
            }
        }
        return values;
    }

    public Map<String, String> read(String environment, Generation generation, Set<String> names, ErrorCode ifMissing)
            throws StepFailure {
        return read(
                environment, generation.getSecretVersions().keySet(), generation.getSealedSecrets(), names, ifMissing);
    }

    /** @param ofTheCluster the names whose values are in {@code handout} */
    public Map<String, String> read(
            String environment,
            Set<String> ofTheCluster,
            @Nullable String handout,
            Set<String> names,
            ErrorCode ifMissing)
            throws StepFailure {
        Map<String, String> sealed = Collections.disjoint(names, ofTheCluster) ? Map.of() : open(handout, ifMissing);
        Map<String, String> values = new HashMap<>();
        for (String name : names) {
            String value = ofTheCluster.contains(name) ? sealed.get(name) : readFile(environment, name, ifMissing);
            if (value == null) {
                throw new StepFailure(
                        ifMissing,
                        "expected the secret %s/%s from the gateway and found that it has been removed, that the gateway lacks its key, or that the workload's secrets have over 2 MiB together"
                                .formatted(environment, name));
            }
            values.put(name, value);
        }
        return values;
    }

    /** The files in the folder as {@code ENVIRONMENT/NAME}, sorted. Null if there are too many, or it cannot tell. */
    public @Nullable List<String> files() {
        if (Files.notExists(root)) {
            return List.of();
        }
        try (Stream<Path> paths = Files.walk(root, 2, FileVisitOption.FOLLOW_LINKS)) {
            List<String> names = paths.map(root::relativize)
                    .filter(path -> path.getNameCount() == 2)
                    .limit(MOST_FILES_LISTED + 1)
                    .map(Path::toString)
                    .sorted()
                    .toList();
            return names.size() > MOST_FILES_LISTED ? null : names;
        } catch (IOException | UncheckedIOException e) {
            return null;
        }
    }

    /** To which a gateway seals, as a JWK. */
    public String publicKey() throws IOException {
        return keys.current().toPublicJWK().toJSONString();
    }

    private Map<String, String> open(@Nullable String handout, ErrorCode code) throws StepFailure {
        try {
            return Keys.open(requireNonNullElse(handout, ""), keys.all());
        } catch (IOException | IllegalArgumentException e) {
            throw new StepFailure(
                    code, "expected secrets that this node's key opens and found others; restart the workload", e);
        }
    }

    /** The file's text, without the byte order mark and the last line end that editors add. */
    private String readFile(String environment, String name, ErrorCode ifMissing) throws StepFailure {
        String expected = "expected the secret " + environment + "/" + name
                + " in the cluster or in the node's secrets folder and found ";
        try {
            Path file = Names.child(root.resolve(environment), name);
            if (Files.size(file) > MAX_BYTES) {
                throw new StepFailure(ifMissing, expected + "it larger than " + (MAX_BYTES >> 10) + " KiB");
            }
            return Files.readString(file).replaceFirst("\\A\uFEFF", "").replaceFirst("\\r?\\n\\z", "");
        } catch (NoSuchFileException e) {
            throw new StepFailure(ifMissing, expected + "no such file", e);
        } catch (CharacterCodingException e) {
            throw new StepFailure(ifMissing, expected + "that it is not UTF-8 text", e);
        } catch (IOException e) {
            throw new StepFailure(ifMissing, expected + "it unreadable", e);
        }
    }
}
