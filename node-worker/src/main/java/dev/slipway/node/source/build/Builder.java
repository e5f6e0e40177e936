package dev.slipway.node.source.build;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.node.NodeSettings;
import dev.slipway.node.driver.Drivers;
import dev.slipway.node.driver.Exit;
import dev.slipway.node.driver.Sandboxes;
import dev.slipway.node.driver.Workspace;
import dev.slipway.node.driver.detached.Command;
import dev.slipway.node.driver.detached.DetachedProcess;
import dev.slipway.node.driver.detached.Launcher;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.machine.Turns;
import dev.slipway.node.source.FetchContext;
import dev.slipway.node.source.Tars;
import dev.slipway.node.transfer.Figures;
import dev.slipway.node.transfer.Sha256;
import dev.slipway.schemas.plan.Build;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Stage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** Runs a build in a folder of sources. It prints where the workload will, and so into the logs. Thread-safe. */
@Component
public final class Builder {

    private final NodeSettings settings;
    private final Launcher launcher;
    private final Sandboxes sandboxes;
    private final BuildCaches caches;
    private final Drivers drivers;

    Builder(NodeSettings settings, Launcher launcher, Sandboxes sandboxes, BuildCaches caches, Drivers drivers) {
        this.settings = settings;
        this.launcher = launcher;
        this.sandboxes = sandboxes;
        this.caches = caches;
        this.drivers = drivers;
    }

    /** Before anything is fetched for it. */
    public void requireAllowed(Build build) throws StepFailure {
        if (build.getImage() == null && build.getDockerfile() == null && !settings.allowProcesses()) {
            throw new StepFailure(
                    ErrorCode.BUILD_FAILED,
                    "expected a node that runs builds and found them off, since they have no isolation: give the build an 'image', or set slipway.node.allow-processes=true");
        }
    }

    /** @param given Slipway's own variables */
    public void run(List<String> command, Build build, Map<String, String> given, Path checkout, FetchContext context)
            throws StepFailure, IOException, InterruptedException {
        try (Turns.Turn unused = context.awaitBuildTurn()) {
            expectSuccess(context, caches.use(context, cache -> {
                Sandboxes.Job job = job(build, given, cache, context);
                Map<String, Path> kept = new TreeMap<>();
                for (String path : build.getCache()) {
                    kept.put(path, Files.createDirectories(cache.resolve(Sha256.of(path))));
                }
                String image = build.getImage();
                return image == null
                        ? onTheNode(command, job, checkout, kept)
                        : inAnImage(image, command, job, checkout.toRealPath(), kept);
            }));
        }
    }

    /** Returns a tar of the image's manifest and blobs, beside the checkout. */
    public Path image(Build build, Map<String, String> given, Path checkout, FetchContext context)
            throws StepFailure, IOException, InterruptedException {
        Path folder = inside(checkout, checkout, requireNonNullElse(build.getContext(), "."), Files::isDirectory);
        Path dockerfile = inside(checkout, folder, requireNonNull(build.getDockerfile()), Files::isRegularFile);
        // Podman would follow a link to one of the node's files, and quote from that.
        for (String ignoreFile : List.of(".containerignore", ".dockerignore")) {
            if (Files.exists(folder.resolve(ignoreFile))) {
                inside(checkout, folder, ignoreFile, Files::isRegularFile);
            }
        }
        Path parts = checkout.resolveSibling("image");
        try (Turns.Turn unused = context.awaitBuildTurn()) {
            expectSuccess(
                    context,
                    caches.use(
                            context,
                            cache -> sandboxes.buildImage(
                                    job(build, given, cache, context), folder, dockerfile, build.getTarget(), parts)));
        }
        Path archive = checkout.resolveSibling("artifact");
        try (var tar = Tars.writer(Files.newOutputStream(archive));
                Stream<Path> files = Files.list(parts)) {
            for (Path part : files.sorted().toList()) {
                tar.putArchiveEntry(
                        Tars.file(String.valueOf(part.getFileName()), 0644, Files.size(part), FileTime.fromMillis(0)));
                Files.copy(part, tar);
                tar.closeArchiveEntry();
                Files.delete(part);
            }
        }
        return archive;
    }

    /** Ends what a build may have left running when its worker was killed. */
    public void abandon(Workspace workspace, Path sources) throws IOException, InterruptedException {
        Optional<DetachedProcess> left = launcher.adopt(workspace);
        if (left.isPresent()) {
            left.get().stop(Duration.ZERO);
        }
        sandboxes.abandon(workspace);
        if (Files.exists(sources)) {
            caches.delete(sources);
        }
    }

    private Sandboxes.Job job(Build build, Map<String, String> given, Path cache, FetchContext context)
            throws StepFailure {
        Map<String, String> env = new TreeMap<>(build.getEnv());
        env.putAll(given);
        Map<String, String> values =
                context.secretsForABuild(Set.copyOf(build.getSecrets().values()));
        Map<String, String> secrets = new TreeMap<>(build.getSecrets());
        secrets.replaceAll((variable, name) -> requireNonNull(values.get(name)));
        return new Sandboxes.Job(
                context.workspace(),
                cache.resolve("podman"),
                env,
                secrets,
                settings.allowProcesses(),
                context.stallTimeout(),
                context);
    }

    private Optional<Exit> onTheNode(List<String> command, Sandboxes.Job job, Path checkout, Map<String, Path> kept)
            throws StepFailure, IOException, InterruptedException {
        Path home = Files.createDirectory(checkout.resolveSibling("home"));
        for (Map.Entry<String, Path> cache : kept.entrySet()) {
            Path link = Path.of(home + cache.getKey().substring(1));
            Files.createDirectories(requireNonNull(link.getParent()));
            Files.createSymbolicLink(link, cache.getValue());
        }
        Map<String, String> variables = Command.environment(home);
        variables.putAll(job.env());
        variables.putAll(job.secrets());
        job.preparation().enter(Stage.BUILDING, "Building on the node", null);
        return new Command(launcher, job.workspace(), variables, job.stallTimeout()).run(command, checkout, () -> 0);
    }

    private Optional<Exit> inAnImage(
            String image, List<String> command, Sandboxes.Job job, Path checkout, Map<String, Path> kept)
            throws StepFailure, IOException, InterruptedException {

        try {
            return sandboxes.run(job, image, command, checkout, kept);
        } finally {
            drivers.reclaim(checkout);
        }
    }

    private static void expectSuccess(FetchContext context, Optional<Exit> ended) throws StepFailure {
        Exit exit = ended.orElseThrow(() -> new StepFailure(
                ErrorCode.STALLED,
                "expected output from the build within " + Figures.time(context.stallTimeout())
                        + " and found it silent"));
        if (!exit.succeeded()) {
            throw new StepFailure(
                    ErrorCode.BUILD_FAILED,
                    "expected the build to exit with code 0 and found that it " + exit.description());
        }
    }

    private static Path inside(Path checkout, Path from, String name, Predicate<Path> isOfItsKind)
            throws StepFailure, IOException {
        Path path = from.resolve(name);
        if (!isOfItsKind.test(path) || !path.toRealPath().startsWith(checkout.toRealPath())) {
            throw new StepFailure(
                    ErrorCode.BUILD_FAILED,
                    "expected " + name
                            + " among the sources, to build an image from, and found it missing, or a link that leads out of them");
        }
        return path.toRealPath();
    }
}
