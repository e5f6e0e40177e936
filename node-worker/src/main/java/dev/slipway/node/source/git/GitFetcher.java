package dev.slipway.node.source.git;

import dev.slipway.node.NodeSettings;
import dev.slipway.node.driver.Exit;
import dev.slipway.node.driver.Workspace;
import dev.slipway.node.driver.detached.DetachedProcess;
import dev.slipway.node.driver.detached.Launcher;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.machine.Turns;
import dev.slipway.node.source.FetchContext;
import dev.slipway.node.source.Fetcher;
import dev.slipway.node.source.RecipeLocks;
import dev.slipway.node.transfer.Access;
import dev.slipway.node.transfer.CachedArtifact;
import dev.slipway.node.transfer.Figures;
import dev.slipway.node.transfer.Hold;
import dev.slipway.node.transfer.Sha256;
import dev.slipway.node.transfer.Transfers;
import dev.slipway.node.transfer.origin.HttpOrigins;
import dev.slipway.schemas.plan.Git;
import dev.slipway.schemas.plan.Locations;
import dev.slipway.schemas.plan.PinState;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.plan.Sources;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Stage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.stereotype.Component;
import tools.jackson.databind.json.JsonMapper;

/**
 * Turns a commit and a build into an artifact. It builds only what neither this node nor any other has built, and gives
 * another's build only to an environment to which the repositories hand that commit and its submodules.
 */
@Component
@EnableConfigurationProperties(GitSettings.class)
final class GitFetcher implements Fetcher {

    private final NodeSettings settings;
    private final WorkerCredentials credentials;
    private final Launcher launcher;
    private final Transfers transfers;
    private final HttpOrigins http;
    private final RecipeLocks recipes = new RecipeLocks();

    GitFetcher(NodeSettings settings, GitSettings git, Launcher launcher, Transfers transfers, HttpOrigins http) {
        this.settings = settings;
        credentials = new WorkerCredentials(git, System.getenv());
        this.launcher = launcher;
        this.transfers = transfers;
        this.http = http;
    }

    @Override
    public SourceKind kind() {
        return SourceKind.GIT;
    }

    @Override
    public CachedArtifact fetch(Source source, FetchContext context)
            throws StepFailure, IOException, InterruptedException {
        String pin = source.getSha256();
        Optional<CachedArtifact> kept = pin == null || Sources.isStale(source)
                ? Optional.empty()
                : findKept(source, pin, context.requester().accessTo(source), context);
        CachedArtifact artifact = kept.isPresent() ? kept.get() : fromRepository(source, context);
        if (pin != null && !pin.equals(artifact.sha256())) {
            artifact.close();
            throw new StepFailure(
                    ErrorCode.CHECKSUM_MISMATCH,
                    "expected the build with sha256 %s, which the plan pins, and found that %s gives %s"
                            .formatted(
                                    pin,
                                    source.getPinState() == PinState.CONFIRMED
                                            ? "no node or gateway has it and building again"
                                            : "its source",
                                    artifact.sha256()));
        }
        context.verified(artifact.sha256());
        return artifact;
    }

    @Override
    public void abandon(Workspace workspace) throws IOException, InterruptedException {
        for (Workspace place : List.of(workspace, Repository.workspaceIn(workspace))) {
            Optional<DetachedProcess> left = launcher.adopt(place);
            if (left.isPresent()) {
                left.get().stop(Duration.ZERO);
            }
        }
    }

    private Optional<CachedArtifact> findKept(Source source, String sha256, Access access, FetchContext context)
            throws StepFailure, InterruptedException {
        if (!access.isAny() && !transfers.has(sha256, access) && context.peers().isEmpty()) {
            return Optional.empty();
        }
        try {
            Source build = Source.newBuilder()
                    .setKind(SourceKind.GIT)
                    .setSha256(sha256)
                    .setLocation("what was made of " + Locations.redact(source.getLocation()))
                    .build();
            return Optional.of(context.download(build, access, null));
        } catch (StepFailure e) {
            if (e.code() == ErrorCode.NO_SPACE || (e.code() == ErrorCode.STALLED && access.isAny())) {
                throw e;
            }
            context.note(
                    access.isAny()
                            ? "It has to be made anew: " + e.getMessage()
                            : "No peer has the build for this environment, so the repository is asked");
            return Optional.empty();
        }
    }

    private CachedArtifact fromRepository(Source source, FetchContext context)
            throws StepFailure, IOException, InterruptedException {
        Git git = Objects.requireNonNull(source.getGit());
        try (var repository = new Repository(source.getLocation(), context, credentials, launcher, http)) {
            String commit = commitOf(source, git.getRef(), repository);
            context.resolved(commit);
            Access access = context.requester()
                    .accessTo(Source.newBuilder(source).setRevision(commit).build());
            String recipe = JsonMapper.shared()
                    .writeValueAsString(List.of(
                            "git",
                            System.getProperty("os.arch"),
                            Locations.redact(source.getLocation()),
                            commit,
                            git.getBuild(),
                            Objects.requireNonNullElse(git.getOutput(), "")));
            try (Hold unused = recipes.take(recipe, context);
                    var claim = new Claim(transfers.gateway(), settings.id(), Sha256.of(recipe), context)) {
                Optional<String> built = claim.awaitResultOrTurn().or(() -> transfers.recall(recipe));
                Optional<CachedArtifact> known = Optional.empty();
                if (built.isPresent()) {
                    if (source.getPinState() != PinState.CONFIRMED && !transfers.has(built.get(), access)) {
                        repository.requireAccessTo(commit);
                    }
                    known = findKept(source, built.get(), Access.ANY, context);
                }
                if (known.isPresent()) {
                    context.note("Commit " + commit + " has been through this before, and that result is used");
                }
                CachedArtifact artifact = known.isPresent()
                        ? known.get()
                        : transfers.store(make(repository, commit, git, context), recipe);
                try {
                    transfers.credit(artifact, access);
                    claim.share(artifact);
                } catch (InterruptedException | RuntimeException e) {
                    artifact.close();
                    throw e;
                }
                return artifact;
            }
        }
    }

    private static String commitOf(Source source, String ref, Repository repository)
            throws StepFailure, InterruptedException {
        String pinned = source.getRevision();
        if (pinned != null && source.getPinState() != PinState.STALE_REVISION) {
            return pinned;
        }
        String commit = repository.resolve(ref);
        if (pinned != null && !pinned.equals(commit)) {
            throw new StepFailure(
                    ErrorCode.CHECKSUM_MISMATCH,
                    "expected commit %s, which the plan still pins as 'revision', and found %s at commit %s"
                            .formatted(pinned, ref, commit));
        }
        return commit;
    }

    private Path make(Repository repository, String commit, Git git, FetchContext context)
            throws StepFailure, IOException, InterruptedException {
        if (!git.getBuild().isEmpty() && !settings.allowProcesses()) {
            throw new StepFailure(
                    ErrorCode.BUILD_FAILED,
                    "expected a node that runs builds and found them off, since they have no isolation: set slipway.node.allow-processes=true");
        }
        Path checkout = repository.checkOut(commit, !git.getBuild().isEmpty(), transfers);
        if (!git.getBuild().isEmpty()) {
            try (Turns.Turn unused = context.awaitBuildTurn()) {
                build(git.getBuild(), commit, checkout, context);
            }
        }
        try (Turns.Turn unused = context.awaitDiskTurn()) {
            context.enter(git.getBuild().isEmpty() ? Stage.DOWNLOADING : Stage.BUILDING, "Packing the artifact", null);
            repository.dropHistories();
            return Packer.pack(checkout, git, checkout.resolveSibling("artifact"));
        }
    }

    /** It prints where the workload will, and so into the logs. */
    private void build(List<String> command, String commit, Path checkout, FetchContext context)
            throws StepFailure, IOException, InterruptedException {
        context.enter(Stage.BUILDING, "Building commit " + commit, null);
        Map<String, String> variables = Command.environment(Files.createDirectory(checkout.resolveSibling("home")));
        variables.put("SLIPWAY_COMMIT", commit);
        Exit exit = new Command(launcher, context.workspace(), variables, context.stallTimeout())
                .run(command, checkout, () -> 0)
                .orElseThrow(() -> new StepFailure(
                        ErrorCode.STALLED,
                        "expected output from the build within " + Figures.time(context.stallTimeout())
                                + " and found it silent"));
        if (!exit.succeeded()) {
            throw new StepFailure(
                    ErrorCode.BUILD_FAILED,
                    "expected the build to exit with code 0 and found that it " + exit.description());
        }
    }
}
