package dev.slipway.node.source.git;

import dev.slipway.node.driver.Workspace;
import dev.slipway.node.driver.detached.Command;
import dev.slipway.node.driver.detached.Launcher;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.DataFolder;
import dev.slipway.node.source.FetchContext;
import dev.slipway.node.transfer.Transfers;
import dev.slipway.origin.HttpOrigins;
import dev.slipway.schemas.plan.Sources;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Stage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One preparation's dealings with a repository and its submodules. Closing it deletes the checkout. */
final class Repository implements AutoCloseable {

    private static final Pattern COMMIT = Pattern.compile("\\p{XDigit}{40}|\\p{XDigit}{64}");
    private static final Pattern LISTED = Pattern.compile("(?m)^([0-9a-f]{40}|[0-9a-f]{64})\\t(\\S+)$");

    /** A repository can name itself as a submodule. */
    private static final int MOST_SUBMODULES = 500;

    private final FetchContext context;
    private final WorkerCredentials credentials;
    private final Launcher launcher;
    private final HttpOrigins http;
    private final Transfers transfers;
    private final Workspace workspace;
    private final Clone top;

    /** The top one and its submodules, once they are checked out. */
    private final List<Clone> clones = new ArrayList<>();

    Repository(
            String location,
            FetchContext context,
            WorkerCredentials credentials,
            Launcher launcher,
            HttpOrigins http,
            Transfers transfers)
            throws StepFailure, IOException {
        this.context = context;
        this.credentials = credentials;
        this.launcher = launcher;
        this.http = http;
        this.transfers = transfers;
        workspace = workspaceIn(context.workspace());
        top = cloneOf(
                Remote.of(location, context.credential()), workspace.folder().resolve("checkout"));
        if (Launcher.find("git", top.command().variables().getOrDefault("PATH", ""), top.folder())
                        .isEmpty()
                || launcher.unavailable().isPresent()) {
            throw new StepFailure(
                    ErrorCode.BUILD_FAILED,
                    "expected git and setsid on the node and found one missing: install git and util-linux");
        }
        Files.createDirectories(top.folder());
    }

    /** Git's own output stays out of the logs. */
    static Workspace workspaceIn(Workspace generation) {
        return new Workspace(generation.id(), generation.folder().resolve("git"));
    }

    /** The commit that a branch, a tag or a full ref names now. */
    String resolve(String ref) throws StepFailure, InterruptedException {
        if (COMMIT.matcher(ref).matches()) {
            return ref.toLowerCase(Locale.ROOT);
        }
        Remote remote = top.remote();
        context.enter(Stage.DOWNLOADING, "Looking up " + ref + " at " + remote, null);
        // An annotated tag is listed twice, and the line with the suffix has its commit.
        List<String> names = Sources.fullRefs(ref).stream()
                .flatMap(name -> Stream.of(name + "^{}", name))
                .toList();
        String listing = context.retries()
                .run("the repository " + remote, reached -> top.ask(List.of("ls-remote"), names, reached));
        Map<String, String> commits = new HashMap<>();
        LISTED.matcher(listing).results().forEach(line -> commits.put(line.group(2), line.group(1)));
        String commit = names.stream()
                .map(commits::get)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow(() -> new StepFailure(
                        ErrorCode.ARTIFACT_NOT_FOUND,
                        "expected a branch or a tag named %s at %s and found none%s"
                                .formatted(
                                        ref,
                                        remote,
                                        ref.matches("\\p{XDigit}{6,}") ? "; a commit needs its whole ID" : "")));
        context.note(ref + " is at commit " + commit);
        return commit;
    }

    /** Throws unless the plan's credentials get this commit and each of its submodules. */
    void requireAccessTo(String commit) throws StepFailure, IOException, InterruptedException {
        if (!COMMIT.matcher(commit).matches()) {
            throw new StepFailure(ErrorCode.INTERNAL, "expected a commit ID and found other text");
        } else if (!clones.isEmpty()) {
            return;
        }
        top.checkOut(commit);
        clones.add(top);
        for (int next = 0; next < clones.size(); next++) {
            for (Submodule submodule : Submodule.of(clones.get(next))) {
                clones.add(checkOut(submodule, clones.get(next)));
            }
        }
    }

    /** Returns the folder that has all of the commit's files. */
    Path checkOut(String commit, boolean forABuild) throws StepFailure, IOException, InterruptedException {
        requireAccessTo(commit);
        for (Clone clone : clones) {
            new LargeFiles(clone, transfers).fetch();
        }

        if (forABuild) {
            top.fetchHistory(commit);
        }
        return top.folder();
    }

    /** Leaves the files alone. A build needs the rest, as for {@code git submodule update}. */
    void dropHistories() throws IOException {
        for (Clone clone : clones) {
            // A build may have put a link in place of a submodule.
            if (Files.exists(clone.folder())
                    && clone.folder().toRealPath().startsWith(top.folder().toRealPath())) {
                DataFolder.deleteTree(clone.folder().resolve(".git"));
            }
        }
    }

    @Override
    public void close() throws IOException {
        DataFolder.deleteTree(workspace.folder());
    }

    private Clone checkOut(Submodule submodule, Clone parent) throws StepFailure, IOException, InterruptedException {
        if (clones.size() > MOST_SUBMODULES) {
            throw new StepFailure(
                    ErrorCode.BAD_ARTIFACT, "expected at most " + MOST_SUBMODULES + " submodules and found more");
        }
        try {
            Clone clone = cloneOf(parent.remote().submodule(submodule.url()), submodule.folderIn(parent.folder()));
            clone.checkOut(submodule.commit());
            return clone;
        } catch (StepFailure e) {
            throw new StepFailure(
                    e.code(),
                    "could not fetch the submodule " + GitErrors.plain(submodule.path()) + ": " + e.getMessage(),
                    e);
        }
    }

    private Clone cloneOf(Remote remote, Path folder) throws StepFailure {
        Map<String, String> variables =
                credentials.variablesFor(context.workspace().id().environment(), remote);
        variables.put("LC_ALL", "C");
        variables.put("GIT_CEILING_DIRECTORIES", workspace.folder().toString());
        return new Clone(
                remote,
                folder,
                new Command(launcher, workspace, variables, context.retries().silence()),
                context,
                http,
                transfers.pace());
    }
}
