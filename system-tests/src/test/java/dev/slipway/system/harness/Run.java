package dev.slipway.system.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import tools.jackson.databind.JsonNode;

/** One process of the program, running or ended. */
public final class Run {

    private final Process process;
    private final Path output;

    Run(Process process, Path output) {
        this.process = process;
        this.output = output;
    }

    /** Starts the command, with all that it prints going to the file. */
    public static Run of(ProcessBuilder command, Path output) {
        return new Run(Unchecked.get(command.redirectErrorStream(true).redirectOutput(output.toFile())::start), output);
    }

    public long pid() {
        return process.pid();
    }

    public int exitCode() {
        return process.exitValue();
    }

    /** Standard output and standard error, so far. */
    public String output() {
        return new String(Unchecked.get(() -> Files.readAllBytes(output)), StandardCharsets.UTF_8);
    }

    public JsonNode json() {
        return Api.JSON.readTree(output());
    }

    public Run succeeded() {
        assertThat(exitCode()).as(this::output).isZero();
        return this;
    }

    /** Gives the one line with which the command refused to go on. */
    public String refusal() {
        assertThat(exitCode()).as(this::output).isNotZero();
        assertThat(output()).hasLineCount(1);
        return output();
    }

    public void awaitOutput(String text) {
        awaitWhileAlive("it prints " + text, () -> output().contains(text));
    }

    public void awaitWhileAlive(String what, Callable<Boolean> condition) {
        Patience.await(what + "; see " + output)
                .failFast(() -> assertThat(process.isAlive())
                        .as(() -> "The process ended: " + output())
                        .isTrue())
                .until(condition);
    }

    public Run awaitExit() {
        if (!Unchecked.get(() -> process.waitFor(Patience.LIMIT.toSeconds(), TimeUnit.SECONDS))) {
            process.destroyForcibly();
            throw new AssertionError("The process did not end: " + output());
        }
        return this;
    }

    /** SIGTERM. */
    public void stop() {
        process.destroy();
        awaitExit();
    }

    /** SIGKILL. */
    public void kill() {
        process.destroyForcibly();
        awaitExit();
    }
}
