package dev.slipway.system;

import static dev.slipway.system.harness.Patience.await;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Host;
import dev.slipway.system.harness.Lan;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Tools;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/**
 * Types the commands of docs/tutorial.md into shells on two hosts, and expects the output that the page shows. It changes
 * only the two addresses, and pastes the invite where the reader does. It needs no class archive, so it runs early.
 */
@Order(1)
class TutorialIT {

    /** A block of commands, and the block of output that may follow it. */
    private static final Pattern STEP = Pattern.compile(
            "^```sh terminal=(\\d)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", Pattern.MULTILINE | Pattern.DOTALL);

    private static final String PASTE_HERE = "THE LINE FROM THE INVITE";

    @Test
    void theCommandsLeadFromTheArchiveToTwoMachinesHttpsAndAnApprovedCanary() throws IOException {
        Lan.requirePossible();
        Stream.of("bash", "openssl").forEach(Tools::find);
        List<Step> steps = stepsOf(Files.readString(Program.installed("docs/tutorial.md"))
                .replace("192.168.1.10", "10.77.0.1")
                .replace("192.168.1.20", "10.77.0.2"));
        Path serverHome = Program.newFolder("tutorial-server");
        Files.createSymbolicLink(
                serverHome.resolve("slipway-0.tar.gz"),
                Path.of(System.getProperty("slipway.archive")).toAbsolutePath());

        try (var lan = new Lan()) {
            Host server = lan.add();
            Host edge = lan.add();
            Map<Integer, Terminal> terminals = Map.of(
                    1, Terminal.open(server, serverHome),
                    2, Terminal.open(server, serverHome),
                    3, Terminal.open(edge, Program.newFolder("tutorial-edge")),
                    4, Terminal.open(server, serverHome));

            String invite = "";
            for (Step step : steps) {
                String printed =
                        terminals.get(step.terminal()).type(step.commands().replace(PASTE_HERE, invite), step.output());
                invite = printed.lines()
                        .filter(line -> line.contains("/node.tar.gz"))
                        .findAny()
                        .orElse(invite);
            }

            terminals.get(2).awaitPrompt();
            terminals.get(4).awaitPrompt();
        }
    }

    /** Fails if an edit of the page has left a command unread, or has dropped a result that the test is there for. */
    private static List<Step> stepsOf(String page) {
        List<Step> steps = STEP.matcher(page)
                .results()
                .map(block -> new Step(
                        Integer.parseInt(block.group(1)),
                        block.group(2),
                        Objects.requireNonNullElse(block.group(3), "")))
                .toList();
        assertThat(page.lines().filter(line -> line.startsWith("```sh"))).hasSameSizeAs(steps);
        assertThat(steps.stream().map(Step::output).collect(joining()))
                .containsSubsequence(
                        "Hello from edge-1",
                        "Hello from local",
                        "https://hello.example",
                        "Awaiting approval",
                        "50 Welcome");
        return steps;
    }

    private record Step(int terminal, String commands, String output) {}

    /** A shell that keeps its variables and its folder from step to step, and ends at the first command that fails. */
    private record Terminal(Path keyboard, Path screen) {

        private static final String PROMPT = "[prompt]";
        private static final String ENDED = "[the shell has ended]";

        /** The last three variables only save time: no class archive, no trial container, and the quick compiler alone. */
        static Terminal open(Host host, Path home) {
            Path folder = Program.newFolder("tutorial-terminal");
            host.shell("""
                    cd '%s'
                    mkfifo keyboard
                    exec 0<>keyboard >screen 2>&1 3<&0
                    cd '%s'
                    { env -i HOME="$PWD" JAVA_HOME='%s' PATH="$PATH" \\
                        SLIPWAY_CACHE= SLIPWAY_NODE_ALLOW_CONTAINERS=false SLIPWAY_JAVA_OPTS='%s' \\
                        bash -e -o pipefail <&3 3<&- || echo '%s'; } &
                    """.formatted(
                    folder, home, System.getProperty("java.home"), System.getProperty("slipway.java-options"), ENDED));
            return new Terminal(folder.resolve("keyboard"), folder.resolve("screen"));
        }

        /** Returns what the commands have printed, once that has the expected lines. A server is left running. */
        String type(String commands, String expected) throws IOException {
            awaitPrompt();
            int before = shown().length();
            Files.writeString(keyboard, "{\n%s} </dev/null\necho '%s'\n".formatted(commands, PROMPT));
            await(commands + "prints\n" + expected + "see " + screen).until(() -> {
                String printed = shown().substring(before);
                return printed.contains(PROMPT)
                        || printed.contains(ENDED)
                        || (!expected.isEmpty()
                                && pattern(expected).matcher(printed).find());
            });
            String printed = shown().substring(before);
            assertThat(printed).as(commands).doesNotContain(ENDED).containsPattern(pattern(expected));
            return printed;
        }

        void awaitPrompt() throws IOException {
            await("its last command ends; see " + screen).until(() -> {
                String shown = shown().strip();
                return shown.isEmpty() || shown.endsWith(PROMPT) || shown.endsWith(ENDED);
            });
            assertThat(shown()).doesNotContain(ENDED);
        }

        private String shown() throws IOException {
            return new String(Files.readAllBytes(screen), StandardCharsets.UTF_8);
        }

        /** Whole lines in that order, with any others between them. Columns may have any width. */
        private static Pattern pattern(String expected) {
            return Pattern.compile(expected.lines()
                    .map(line -> Stream.of(line.strip().split("…", -1))
                            .map(part -> Stream.of(part.split(" +", -1))
                                    .map(Pattern::quote)
                                    .collect(joining(" +")))
                            .collect(joining(".*", "(?m)^ *", " *\n")))
                    .collect(joining("(?s:.*)")));
        }
    }
}
