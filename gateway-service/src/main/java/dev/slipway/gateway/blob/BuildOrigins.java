package dev.slipway.gateway.blob;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.gateway.http.Digests;
import dev.slipway.schemas.plan.Git;
import dev.slipway.schemas.plan.Locations;
import dev.slipway.schemas.plan.Source;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;
import tools.jackson.databind.json.JsonMapper;

/**
 * Knows whose build a blob is, without taking the word of a linked node that has not shown its bytes. What linked nodes
 * have shown is kept as empty files beside the blob's {@link Uploaders}, and expires with those.
 */
@Component
public final class BuildOrigins {

    private static final Logger log = LoggerFactory.getLogger(BuildOrigins.class);

    /** As Java names them on Linux. An assignment does not say which one made its build. */
    private static final List<String> ARCHITECTURES =
            List.of("amd64", "aarch64", "arm", "i386", "ppc64le", "riscv64", "s390x", "loongarch64");

    private final Uploaders uploaders;
    private final Builds builds;

    BuildOrigins(Uploaders uploaders, Builds builds) {
        this.uploaders = uploaders;
        this.builds = builds;
    }

    /** A linked node names a digest for one of its instances. That counts only if it has uploaded the blob. */
    public void reported(String node, String environment, String digest) {
        if (Blobs.isDigest(digest) && Files.exists(sentBy(node, digest))) {
            try {
                mark(builtFor(environment, digest));
            } catch (IOException e) {
                log.warn("Other linked nodes will have to build {} again: {}", digest, e.toString());
            }
        }
    }

    void uploaded(String linkedNode, String digest) throws IOException {
        mark(sentBy(linkedNode, digest));
    }

    /** Whether a linked node has uploaded it for this environment, or a trusted one has recorded it for this source. */
    boolean isBuiltFor(String environment, Source source, String digest) {
        return Files.exists(builtFor(environment, digest)) || keysOf(source).anyMatch(key -> builds.gave(key, digest));
    }

    /** Those under which a worker's {@code GitFetcher} claims the build. */
    private static Stream<String> keysOf(Source source) {
        Git git = source.getGit();
        String commit = source.getRevision();
        if (git == null || commit == null) {
            return Stream.empty();
        }
        String location = Locations.redact(source.getLocation());
        String output = requireNonNullElse(git.getOutput(), "");
        return ARCHITECTURES.stream()
                .map(architecture -> List.of("git", architecture, location, commit, git.getBuild(), output))
                .map(JsonMapper.shared()::writeValueAsString)
                .map(Digests::of);
    }

    private Path sentBy(String node, String digest) {
        return uploaders.folderOf(digest).resolve("node-" + Digests.of(node));
    }

    private Path builtFor(String environment, String digest) {
        return uploaders.folderOf(digest).resolve("environment-" + Digests.of(environment));
    }

    private static void mark(Path file) throws IOException {
        if (Files.notExists(file)) {
            Files.createDirectories(requireNonNull(file.getParent()));
            Files.write(file, new byte[0]);
        }
    }
}
