package dev.slipway.node.source.git;

import dev.slipway.node.driver.Exit;
import dev.slipway.node.driver.Workspace;
import dev.slipway.node.driver.detached.Launcher;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.DataFolder;
import dev.slipway.node.machine.Turns;
import dev.slipway.node.source.FetchContext;
import dev.slipway.node.transfer.Speedometer;
import dev.slipway.node.transfer.origin.Fault;
import dev.slipway.node.transfer.origin.HttpOrigins;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.Sources;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Progress;
import dev.slipway.schemas.status.Stage;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One preparation's dealings with a repository, through the machine's own git. Closing it deletes the checkout. */
final class Repository implements AutoCloseable {

    private static final Pattern COMMIT = Pattern.compile("\\p{XDigit}{40}|\\p{XDigit}{64}");
    private static final Pattern LISTED = Pattern.compile("(?m)^([0-9a-f]{40}|[0-9a-f]{64})\\t(\\S+)$");
    private static final int SHA256_DIGITS = 64;
    private static final int MAX_OUTPUT_BYTES = 1 << 20;

    private final Remote remote;
    private final FetchContext context;
    private final HttpOrigins http;
    private final Workspace workspace;
    private final Path checkout;
    private final Command command;
    private @Nullable String listed;
    private @Nullable String checkedOut;

    Repository(
            String location, FetchContext context, WorkerCredentials credentials, Launcher launcher, HttpOrigins http)
            throws StepFailure, IOException {
        this.remote = Remote.of(location, context.credential());
        Map<String, String> variables =
                credentials.variablesFor(context.workspace().id().environment(), remote);
        this.context = context;
        this.http = http;
        workspace = workspaceIn(context.workspace());
        checkout = Files.createDirectories(workspace.folder().resolve("checkout"));
        variables.put("LC_ALL", "C");
        variables.put("GIT_CEILING_DIRECTORIES", workspace.folder().toString());
        if (Launcher.find("git", variables.getOrDefault("PATH", ""), checkout).isEmpty()
                || launcher.unavailable().isPresent()) {
            throw new StepFailure(
                    ErrorCode.BUILD_FAILED,
                    "expected git and setsid on the node and found one missing: install git and util-linux");
        }
        command = new Command(launcher, workspace, variables, context.retries().silence());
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
        context.enter(Stage.DOWNLOADING, "Looking up " + ref + " at " + remote, null);
        // An annotated tag is listed twice, and the line with the suffix has its commit.
        List<String> names = Sources.fullRefs(ref).stream()
                .flatMap(name -> Stream.of(name + "^{}", name))
                .toList();
        String listing =
                context.retries().run("the repository " + remote, reached -> ask(List.of("ls-remote"), names, reached));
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
        listed = commit;
        return commit;
    }

    /** Throws unless the repository shows this commit to the plan's credentials. */
    void requireAccessTo(String commit) throws StepFailure, IOException, InterruptedException {
        if (!commit.equals(listed)) {
            checkOut(commit);
        }
    }

    /** Returns the folder that has the commit's files. */
    Path checkOut(String commit) throws StepFailure, IOException, InterruptedException {
        if (commit.equals(checkedOut)) {
            return checkout;
        } else if (!COMMIT.matcher(commit).matches()) {
            throw new StepFailure(ErrorCode.INTERNAL, "expected a commit ID and found other text");
        }
        run(
                "init",
                "--quiet",
                "--template=",
                "--object-format=" + (commit.length() == SHA256_DIGITS ? "sha256" : "sha1"));
        try (Turns.Turn unused = context.awaitDownloadTurn(
                Source.newBuilder().setLocation(remote + " " + commit).build())) {
            context.enter(Stage.DOWNLOADING, "Fetching commit " + commit + " from " + remote, null);
            context.retries().run("commit " + commit + " at " + remote, reached -> fetch(commit, reached));
        }
        run("checkout", "--progress", "--detach", commit, "--");
        if (Files.exists(checkout.resolve(".gitmodules"))) {
            context.note("The commit has submodules, which are not fetched");
        }
        checkedOut = commit;
        return checkout;
    }

    @Override
    public void close() throws IOException {
        DataFolder.deleteTree(workspace.folder());
    }

    /** The one commit if the server gives that, and else every branch and tag. */
    private String fetch(String commit, LongConsumer reached) throws Fault, StepFailure, InterruptedException {
        try {
            return ask(List.of("fetch", "--progress", "--no-tags", "--depth=1"), List.of(commit), reached);
        } catch (Fault refused) {
            if (refused.code() != ErrorCode.ARTIFACT_NOT_FOUND) {
                throw refused;
            }
            return ask(
                    List.of("fetch", "--progress", "--tags"), List.of("+refs/heads/*:refs/remotes/origin/*"), reached);
        }
    }

    /** What comes from the plan stands after {@code --}, where git takes nothing for an option. */
    private String ask(List<String> options, List<String> refs, LongConsumer reached)
            throws Fault, StepFailure, InterruptedException {
        List<String> pin = remote.optionsToReachAt(http.admit(remote.site()));
        var speed = new Speedometer(System.nanoTime());
        long leftOver = received();
        List<String> words = Stream.of(List.of("git"), pin, options, List.of("--", remote.address()), refs)
                .flatMap(List::stream)
                .toList();
        try {
            workspace.output().delete();
            Optional<Exit> exit = command.run(words, checkout, () -> {
                long bytes = received() - leftOver;
                if (bytes > 0) {
                    reached.accept(bytes);
                    speed.record(System.nanoTime(), bytes);
                    context.progress(new Progress(bytes, null, (long) speed.bytesPerSecond(), null));
                }
                return bytes;
            });
            if (!exit.orElseThrow(() -> Fault.passing("silence")).succeeded()) {
                // The address may hold any of the words that tell a cause.
                throw GitErrors.in(output().replace(remote.address(), "the repository"));
            }
            return output();
        } catch (IOException e) {
            throw StepFailure.ofDisk("run git", e);
        }
    }

    /** For a command that needs no network. */
    private void run(String... arguments) throws StepFailure, IOException, InterruptedException {
        workspace.output().delete();
        Optional<Exit> exit = command.run(
                Stream.concat(Stream.of("git"), Stream.of(arguments)).toList(), checkout, () -> 0);
        if (exit.filter(Exit::succeeded).isEmpty()) {
            String output = output();
            ErrorCode code = output.contains("not a tree")
                    ? ErrorCode.ARTIFACT_NOT_FOUND
                    : GitErrors.in(output).code();
            throw new StepFailure(
                    code == null ? ErrorCode.BAD_ARTIFACT : code,
                    "expected the commit's files and found that git %s says: %s"
                            .formatted(arguments[0], GitErrors.cause(output)));
        }
    }

    private long received() {
        File[] packs = checkout.resolve(".git/objects/pack").toFile().listFiles();
        return packs == null ? 0 : Stream.of(packs).mapToLong(File::length).sum();
    }

    private String output() throws IOException {
        return workspace.output().tail(MAX_OUTPUT_BYTES);
    }
}
