package dev.slipway.node.source.git;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.node.driver.Workspace;
import dev.slipway.node.driver.detached.DetachedProcess;
import dev.slipway.node.driver.detached.Launcher;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.machine.Turns;
import dev.slipway.node.source.FetchContext;
import dev.slipway.node.source.Fetcher;
import dev.slipway.node.source.build.Builder;
import dev.slipway.node.source.build.SharedBuilds;
import dev.slipway.node.transfer.CachedArtifact;
import dev.slipway.node.transfer.Transfers;
import dev.slipway.origin.HttpOrigins;
import dev.slipway.schemas.plan.Build;
import dev.slipway.schemas.plan.Git;
import dev.slipway.schemas.plan.Locations;
import dev.slipway.schemas.plan.PinState;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Stage;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.stereotype.Component;

/**
 * Turns a commit and a build into an artifact. Another's build goes only to an environment to which the repositories hand that
 * commit and its submodules.
 */
@Component
@EnableConfigurationProperties(GitSettings.class)
final class GitFetcher implements Fetcher {

    private final WorkerCredentials credentials;
    private final Launcher launcher;
    private final Transfers transfers;
    private final HttpOrigins http;
    private final SharedBuilds builds;
    private final Builder builder;

    GitFetcher(
            GitSettings git,
            Launcher launcher,
            Transfers transfers,
            HttpOrigins http,
            SharedBuilds builds,
            Builder builder) {
        credentials = new WorkerCredentials(git, System.getenv());
        this.launcher = launcher;
        this.transfers = transfers;
        this.http = http;
        this.builds = builds;
        this.builder = builder;
    }

    @Override
    public SourceKind kind() {
        return SourceKind.GIT;
    }

    @Override
    public CachedArtifact fetch(Source source, FetchContext context)
            throws StepFailure, IOException, InterruptedException {
        return builds.fetch(source, context, () -> fromRepository(source, context));
    }

    @Override
    public String revisionOf(String location, String ref, FetchContext context)
            throws StepFailure, IOException, InterruptedException {
        try (var repository = new Repository(location, context, credentials, launcher, http, transfers)) {
            return repository.resolve(ref);
        }
    }

    @Override
    public void abandon(Workspace workspace) throws IOException, InterruptedException {
        Workspace own = Repository.workspaceIn(workspace);
        Optional<DetachedProcess> left = launcher.adopt(own);
        if (left.isPresent()) {
            left.get().stop(Duration.ZERO);
        }
        builder.abandon(workspace, own.folder());
    }

    private CachedArtifact fromRepository(Source source, FetchContext context)
            throws StepFailure, IOException, InterruptedException {
        Git git = requireNonNull(source.getGit());
        try (var repository = new Repository(source.getLocation(), context, credentials, launcher, http, transfers)) {
            String commit = commitOf(source, git.getRef(), repository);
            context.resolved(commit);
            return builds.buildOnce(
                    Source.newBuilder(source).setRevision(commit).build(),
                    List.of(
                            "git",
                            System.getProperty("os.arch"),
                            Locations.redact(source.getLocation()),
                            commit,
                            git.getBuild(),
                            requireNonNullElse(git.getOutput(), "")),
                    context,
                    new SharedBuilds.Maker() {
                        @Override
                        public void requireRight() throws StepFailure, IOException, InterruptedException {
                            repository.requireAccessTo(commit);
                        }

                        @Override
                        public Path make() throws StepFailure, IOException, InterruptedException {
                            return build(
                                    repository,
                                    commit,
                                    git,
                                    Objects.requireNonNullElseGet(
                                            source.getBuild(),
                                            () -> Build.newBuilder().build()),
                                    context);
                        }
                    });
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

    private Path build(Repository repository, String commit, Git git, Build build, FetchContext context)
            throws StepFailure, IOException, InterruptedException {
        boolean hasCommand = !git.getBuild().isEmpty();
        if (hasCommand) {
            builder.requireAllowed(build);
        }
        Path checkout = repository.checkOut(commit, hasCommand);
        Map<String, String> given = Map.of("SLIPWAY_COMMIT", commit);
        if (build.getDockerfile() != null) {
            // As in Docker's own builds from git. It differs with each fetch, so no layer could be reused.
            repository.dropHistories();
            return builder.image(build, given, checkout, context);
        } else if (hasCommand) {
            builder.run(git.getBuild(), build, given, checkout, context);
        }
        try (Turns.Turn unused = context.awaitDiskTurn()) {
            context.enter(hasCommand ? Stage.BUILDING : Stage.DOWNLOADING, "Packing the artifact", null);
            repository.dropHistories();
            return Packer.pack(
                    checkout, git, hasCommand && build.getImage() == null, checkout.resolveSibling("artifact"));
        }
    }
}
