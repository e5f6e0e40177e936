package dev.slipway.node.driver.container;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;

/**
 * Gives empty volumes the content, the owner and the mode of the image's folders. Podman does that only for volumes of its
 * own, so it sets up a container with such volumes, which is never started.
 */
record VolumeSeeds(Podman podman, String container) {

    /** Is in a volume until all of its content is. */
    static final String UNFINISHED = ".slipway-filling";

    private static final String COPY =
            ": >\"$2/%1$s\"; cp -a -- \"$1/.\" \"$2/\"; rm -- \"$2/%1$s\"".formatted(UNFINISHED);

    /** Copying tells nothing of its progress, so this only ends one that hangs. */
    private static final Duration LONGEST_COPY = Duration.ofHours(1);

    /**
     * @param folders by their paths in the container
     * @param options those that say what the container runs
     */
    void fill(Map<String, Path> folders, List<String> options, String image) throws IOException, InterruptedException {
        Map<String, Path> empty = new TreeMap<>(folders);
        empty.values().removeIf(folder -> !isEmpty(folder) && !Files.exists(folder.resolve(UNFINISHED)));
        if (empty.isEmpty()) {
            return;
        }
        List<String> create = new ArrayList<>(List.of("create", "--replace", "--name=" + name(), "--network=none"));
        create.addAll(options);
        empty.keySet().forEach(path -> create.add("--volume=" + path));
        create.add(image);
        podman.run(create.toArray(String[]::new));
        Podman.Result setUp = podman.attempt(List.of("init", name()), LONGEST_COPY);
        // The volumes are filled before the program is looked for, and the real start says that it is missing.
        if (!ContainerRun.lacksProgram(setUp.errors())) {
            setUp.orThrow("filling a volume");
        }
        for (JsonNode mount :
                Podman.JSON.readTree(podman.run("container", "inspect", "--format={{json .Mounts}}", name()))) {
            Path folder = empty.get(mount.path("Destination").asString());
            if (folder != null) {
                podman.asOwnerOfAll(
                                List.of(
                                        "/bin/sh",
                                        "-ec",
                                        COPY,
                                        "sh",
                                        mount.path("Source").asString(),
                                        folder.toString()),
                                LONGEST_COPY)
                        .orThrow("filling a volume");
            }
        }
        podman.run("rm", "--force", "--volumes", "--time=0", name());
    }

    String name() {
        return container + ".seed";
    }

    private static boolean isEmpty(Path folder) {
        String[] names = folder.toFile().list();
        return names != null && names.length == 0;
    }
}
