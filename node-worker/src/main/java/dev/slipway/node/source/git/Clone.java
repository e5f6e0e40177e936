package dev.slipway.node.source.git;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.node.driver.Exit;
import dev.slipway.node.driver.detached.Command;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.machine.Turns;
import dev.slipway.node.source.FetchContext;
import dev.slipway.node.transfer.Pace;
import dev.slipway.node.transfer.Speedometer;
import dev.slipway.origin.Fault;
import dev.slipway.origin.HttpOrigins;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Progress;
import dev.slipway.schemas.status.Stage;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongConsumer;
import java.util.stream.Stream;

/** A folder that is filled from one repository, by the machine's own git. */
record Clone(Remote remote, Path folder, Command command, FetchContext context, HttpOrigins http, Pace pace) {

    private static final int SHA256_DIGITS = 64;
    private static final int MAX_OUTPUT_BYTES = 1 << 20;

    /** The folder must be empty. */
    void checkOut(String commit) throws StepFailure, IOException, InterruptedException {
        run(
                "init",
                "--quiet",
                "--template=",
                "--object-format=" + (commit.length() == SHA256_DIGITS ? "sha256" : "sha1"));
        try (Turns.Turn unused = awaitTurn(commit)) {
            context.enter(Stage.DOWNLOADING, "Fetching commit " + commit + " from " + remote, null);
            context.retries().run("commit " + commit + " at " + remote, reached -> fetch(commit, reached));
        }
        run("checkout", "--progress", "--detach", commit, "--");
    }

    /** What {@code git describe} needs: the tags and the earlier commits, without their files' content if the server allows that. */
    void fetchHistory(String commit) throws StepFailure, InterruptedException {
        if (Files.exists(folder.resolve(".git/shallow"))) {
            try (Turns.Turn unused = awaitTurn(commit)) {
                context.enter(Stage.DOWNLOADING, "Fetching the tags and the history for the build", null);
                context.retries()
                        .run(
                                "the history at " + remote,
                                reached -> ask(
                                        List.of("fetch", "--progress", "--unshallow", "--tags", "--filter=blob:none"),
                                        List.of(commit),
                                        reached));
            }
        }
    }

    Turns.Turn awaitTurn(String what) throws InterruptedException {
        return context.awaitDownloadTurn(
                Source.newBuilder().setLocation(remote + " " + what).build());
    }

    /** What comes from the plan stands after {@code --}, where git takes nothing for an option. */
    String ask(List<String> options, List<String> refs, LongConsumer reached)
            throws Fault, StepFailure, InterruptedException {
        List<String> pin = remote.optionsToReachAt(http.admit(remote.site()));
        var speed = new Speedometer(System.nanoTime());
        long leftOver = received();
        var throttle = new Throttle(pace, () -> received() - leftOver);
        List<String> words = Stream.of(List.of("git"), pin, options, List.of("--", remote.address()), refs)
                .flatMap(List::stream)
                .toList();
        try {
            command.workspace().output().delete();
            Optional<Exit> exit = command.run(words, folder, throttle, () -> {
                long bytes = throttle.progress();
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

    /** The answer of a command with {@code -z}, which may be of any length. */
    List<String> list(String... arguments) throws StepFailure, IOException, InterruptedException {
        redirected(">", arguments);
        return Stream.of(new String(Files.readAllBytes(listFile()), UTF_8).split("\0"))
                .filter(item -> !item.isEmpty())
                .toList();
    }

    /** Gives a command with {@code -z} the last {@link #list} to read. */
    void runOnList(String... arguments) throws StepFailure, IOException, InterruptedException {
        redirected("<", arguments);
    }

    /** The settings in a file of the commit, such as {@code .gitmodules}. Empty if there is no such file. */
    Map<String, String> settingsIn(String file) throws StepFailure, IOException, InterruptedException {
        Map<String, String> settings = new LinkedHashMap<>();
        if (Files.isRegularFile(folder.resolve(file), LinkOption.NOFOLLOW_LINKS)) {
            for (String setting : list("config", "--no-includes", "--file=" + file, "--list", "-z")) {
                String[] parts = setting.split("\n", 2);
                settings.put(parts[0], parts.length > 1 ? parts[1] : "");
            }
        }
        return settings;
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

    private void run(String... arguments) throws StepFailure, IOException, InterruptedException {
        offline(List.of("git"), arguments);
    }

    private void redirected(String direction, String... arguments)
            throws StepFailure, IOException, InterruptedException {
        offline(
                List.of(
                        "/bin/sh",
                        "-c",
                        "exec git \"$@\" " + direction + "\"$0\"",
                        listFile().toString()),
                arguments);
    }

    private void offline(List<String> git, String... arguments) throws StepFailure, IOException, InterruptedException {
        command.workspace().output().delete();
        Optional<Exit> exit =
                command.run(Stream.concat(git.stream(), Stream.of(arguments)).toList(), folder, () -> 0);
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

    private Path listFile() {
        return command.workspace().folder().resolve("list");
    }

    private long received() {
        File[] packs = folder.resolve(".git/objects/pack").toFile().listFiles();
        return packs == null ? 0 : Stream.of(packs).mapToLong(File::length).sum();
    }

    private String output() throws IOException {
        return command.workspace().output().tail(MAX_OUTPUT_BYTES);
    }
}
