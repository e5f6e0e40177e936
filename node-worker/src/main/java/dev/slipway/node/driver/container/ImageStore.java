package dev.slipway.node.driver.container;

import dev.slipway.node.driver.Workspace;
import dev.slipway.node.driver.container.oci.Image;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Podman's images, each kept for as long as a generation claims it. A claim is an empty file, made before the image is
 * loaded, so that whatever a crash leaves is found. With the last claim Podman's folders go too. Thread-safe.
 */
final class ImageStore {

    private static final Logger log = LoggerFactory.getLogger(ImageStore.class);

    /** Unpacking tells nothing of its progress, so this only ends one that hangs. */
    private static final Duration LONGEST_LOAD = Duration.ofHours(2);

    private final Podman podman;

    /** Holds {@code IMAGE/GENERATION}. */
    private final Path claims;

    private final ReentrantLock changing = new ReentrantLock();

    /** So that replicas unpack their image once. */
    private final List<ReentrantLock> loading =
            Stream.generate(ReentrantLock::new).limit(64).toList();

    ImageStore(Podman podman, Path folder) {
        this.podman = podman;
        claims = folder.resolve("claims");
    }

    void load(Image image, Workspace workspace) throws StepFailure, IOException, InterruptedException {
        changing.lockInterruptibly();
        try {
            podman.onDisk("claims");
            Files.writeString(
                    Files.createDirectories(claims.resolve(image.id()))
                            .resolve(workspace.id().toString()),
                    "");
        } finally {
            changing.unlock();
        }
        Path layout = LayerHolds.layoutIn(workspace);
        image.layOut(layout);
        ReentrantLock turn = loading.get(Math.floorMod(image.id().hashCode(), loading.size()));
        turn.lockInterruptibly();
        try {
            if (pull(podman, layout).code() != 0) {
                pullAlone(layout);
            }
        } finally {
            turn.unlock();
        }
    }

    /** The ID of the image that a generation has claimed. Without one, Podman has nothing of that generation. */
    Optional<String> imageOf(Workspace workspace) {
        return claimed().stream()
                .filter(image -> Files.exists(
                        claims.resolve(image).resolve(workspace.id().toString())))
                .findFirst();
    }

    /** Its container must be gone. */
    void release(Workspace workspace) throws IOException, InterruptedException {
        changing.lockInterruptibly();
        try {
            for (String image : claimed()) {
                Files.deleteIfExists(
                        claims.resolve(image).resolve(workspace.id().toString()));
            }
            List<String> unclaimed = claimed().stream()
                    .filter(image -> namesIn(claims.resolve(image)).isEmpty())
                    .toList();
            if (unclaimed.size() == claimed().size()) {
                podman.erase();
            } else if (!unclaimed.isEmpty()) {
                remove(unclaimed);
            }
        } finally {
            changing.unlock();
        }
    }

    /** Podman keeps an image that another is built on, so its folder stays here as a reminder for the next time. */
    private void remove(List<String> images) throws IOException, InterruptedException {
        List<String> arguments = new ArrayList<>(List.of("rmi", "--ignore", "--no-prune"));
        arguments.addAll(images);
        Podman.Result result = podman.attempt(arguments, Podman.TIMEOUT);
        if (result.code() != 0) {
            log.info("An unused image stays for now: {}", result.complaint());
        }
        String left = podman.run("images", "--all", "--quiet", "--no-trunc");
        for (String image : images) {
            if (!left.contains(image)) {
                Files.delete(claims.resolve(image));
            }
        }
    }

    /** A pull fails if a layer that it shares goes with another image meanwhile. Only a failure without that counts. */
    private void pullAlone(Path layout) throws StepFailure, IOException, InterruptedException {
        changing.lockInterruptibly();
        try {
            requireLoaded(pull(podman, layout));
        } finally {
            changing.unlock();
        }
    }

    static void requireLoaded(Podman.Result result) throws StepFailure {
        if (result.errors().contains("no space left on device")) {
            throw new StepFailure(ErrorCode.NO_SPACE, "expected room to unpack the image and found the disk full");
        } else if (result.code() != 0) {
            throw new StepFailure(
                    ErrorCode.BAD_ARTIFACT,
                    "expected an image that Podman can unpack and found: " + result.complaint());
        }
    }

    static Podman.Result pull(Podman podman, Path layout) throws IOException, InterruptedException {
        return podman.attempt(
                List.of("pull", "--quiet", "--signature-policy=" + podman.inMemory("policy.json"), "dir:" + layout),
                LONGEST_LOAD);
    }

    private List<String> claimed() {
        return namesIn(claims);
    }

    private static List<String> namesIn(Path folder) {
        String[] names = folder.toFile().list();
        return names == null ? List.of() : List.of(names);
    }
}
