package dev.slipway.node.driver.detached;

import dev.slipway.node.driver.Exit;
import dev.slipway.node.driver.Workspace;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.origin.AwakeClock;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;

/** Runs a program for as long as it shows signs of life. Nothing of it is left afterwards, however it ends. */
public record Command(Launcher launcher, Workspace workspace, Map<String, String> variables, Duration silence) {

    private static final Duration LOOK_INTERVAL = Duration.ofMillis(250);
    private static final Duration TIME_TO_END = Duration.ofSeconds(2);
    private static final Pattern PROXY = Pattern.compile("(?i)(https?|all|no)_proxy");

    /** How the time between two looks at a program is spent. */
    public interface Wait {
        Optional<Exit> forExit(DetachedProcess process, Duration timeout) throws IOException, InterruptedException;
    }

    /** What a process gets, and the node's proxies. */
    public static Map<String, String> environment(Path home) {
        Map<String, String> variables = Program.baseEnvironment(home);
        System.getenv().forEach((name, value) -> {
            if (PROXY.matcher(name).matches()) {
                variables.put(name, value);
            }
        });
        return variables;
    }

    /**
     * Empty if it fell silent.
     *
     * @param work a figure whose change is a sign of life, as new output is
     */
    public Optional<Exit> run(List<String> words, Path folder, LongSupplier work)
            throws StepFailure, IOException, InterruptedException {
        return run(words, folder, DetachedProcess::awaitExit, work);
    }

    public Optional<Exit> run(List<String> words, Path folder, Wait wait, LongSupplier work)
            throws StepFailure, IOException, InterruptedException {
        DetachedProcess process = launcher.launch(workspace, new Program(words, variables, folder));
        try {
            List<Long> before = List.of();
            long movedAt = AwakeClock.nanoTime();
            Optional<Exit> exit = Optional.empty();
            while (exit.isEmpty() && silence.compareTo(Duration.ofNanos(AwakeClock.nanoTime() - movedAt)) > 0) {
                exit = wait.forExit(process, LOOK_INTERVAL);
                List<Long> signs = List.of(workspace.output().end(), work.getAsLong());
                movedAt = signs.equals(before) ? movedAt : AwakeClock.nanoTime();
                before = signs;
            }
            return exit;
        } finally {
            process.stop(TIME_TO_END);
        }
    }
}
