package dev.slipway.node.driver.container;

import dev.slipway.node.driver.detached.ProcessFacts;
import java.util.List;
import java.util.regex.Pattern;

/** Process 1 of a container, which passes signals on and reaps orphans, as most programs do not. */
final class Init {

    static final String PROGRAM = "catatonit";

    /** What it prints when the container's own program cannot be run. */
    static final String COMPLAINT = "failed to exec pid1";

    /** Some of these, such as s6's and systemd, refuse to be anything but process 1. */
    private static final Pattern OF_THE_IMAGE = Pattern.compile(
            "(.*/)?(init|tini|tini-static|dumb-init|docker-init|catatonit|my_init|systemd|s6-svscan|runit-init)");

    /** That of a process which is ending. */
    private static final List<String> NO_COMMAND = List.of("");

    private Init() {}

    /** None if the image brings its own, or the node has none. */
    static List<String> options(Host host, List<String> commandLine) {
        return host.program(PROGRAM)
                .filter(program -> !OF_THE_IMAGE.matcher(commandLine.get(0)).matches())
                .map(program -> List.of("--init", "--init-path=" + program))
                .orElse(List.of());
    }

    /** Until its child runs the container's program, that is a copy of it. */
    static boolean hasHandedOver(long pid) {
        List<String> own = ProcessFacts.of(pid).map(ProcessFacts::command).orElse(NO_COMMAND);
        return !own.equals(NO_COMMAND)
                && ProcessHandle.of(pid).stream()
                        .flatMap(ProcessHandle::children)
                        .flatMap(child -> ProcessFacts.of(child.pid()).stream())
                        .map(ProcessFacts::command)
                        .anyMatch(command -> !command.equals(NO_COMMAND) && !command.equals(own));
    }
}
