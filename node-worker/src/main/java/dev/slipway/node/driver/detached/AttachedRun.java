package dev.slipway.node.driver.detached;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A program whose input and output are someone's, perhaps through a terminal. Nothing of it is left once it is closed. */
public final class AttachedRun implements AutoCloseable {

    /** @param type as in TERM */
    public record Terminal(String type, int rows, int columns) {}

    private final Process process;
    private final String mark = "slipway-" + UUID.randomUUID();
    private final ProcessTable table;

    AttachedRun(Path setsid, ProcessTable table, Program program, @Nullable Terminal terminal)
            throws StepFailure, IOException {
        this.table = table;
        String name = program.command().get(0);
        if (Launcher.find(
                        name, program.environment().getOrDefault("PATH", Launcher.SYSTEM_PATH), program.workingFolder())
                .isEmpty()) {
            throw new StepFailure(ErrorCode.START_FAILED, "the instance has no program named " + name);
        }
        List<String> command = new ArrayList<>(List.of(setsid.toString()));
        command.addAll(terminal == null ? program.command() : inATerminal(program.command(), terminal));
        var builder =
                new ProcessBuilder(command).directory(program.workingFolder().toFile());
        builder.environment().clear();
        builder.environment().putAll(program.environment());
        builder.environment().put(ProcessTable.MARK, mark);
        if (terminal != null) {
            builder.environment().putAll(Map.of("TERM", terminal.type, "SHELL", "/bin/sh"));
        }
        process = builder.start();
    }

    public Process process() {
        return process;
    }

    /** For one in a terminal. Linux tells the program. */
    public void resize(int rows, int columns) throws IOException, InterruptedException {
        for (ProcessHandle child : process.children().toList()) {
            new ProcessBuilder(
                            "stty",
                            "-F",
                            "/proc/" + child.pid() + "/fd/0",
                            "rows",
                            Integer.toString(rows),
                            "cols",
                            Integer.toString(columns))
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start()
                    .waitFor(1, TimeUnit.SECONDS);
        }
    }

    /** For someone with more rights than the worker. */
    public List<String> commandThatKillsIt() {
        return List.of(
                "/bin/sh",
                "-c",
                "grep -lszxF \"$0\" /proc/[0-9]*/environ | cut -d/ -f3 | xargs -r kill -9",
                ProcessTable.MARK + "=" + mark);
    }

    @Override
    public void close() {
        table.killFamily(mark, process.isAlive() ? process.pid() : -1);
    }

    /** Java cannot make a terminal, and {@code script} can. */
    private static List<String> inATerminal(List<String> words, Terminal terminal) throws StepFailure {
        Path script = Launcher.find("script", Launcher.SYSTEM_PATH, Path.of("/"))
                .orElseThrow(() -> new StepFailure(
                        ErrorCode.START_FAILED,
                        "a terminal needs the program script on the node: install util-linux, or use --no-terminal"));
        var line = new StringBuilder("stty rows " + terminal.rows + " cols " + terminal.columns + "; exec");
        for (String word : words) {
            line.append(' ').append(LaunchScript.quote(word));
        }
        return List.of(script.toString(), "--quiet", "--return", "--command", line.toString(), "/dev/null");
    }
}
