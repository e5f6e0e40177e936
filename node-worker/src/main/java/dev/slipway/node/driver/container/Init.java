package dev.slipway.node.driver.container;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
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
        return ProcessHandle.of(pid)
                .filter(init -> {
                    String own = commandOf(init);
                    // One that has ended has no command.
                    return !own.isEmpty()
                            && init.children()
                                    .map(Init::commandOf)
                                    .anyMatch(command -> !command.isEmpty() && !command.equals(own));
                })
                .isPresent();
    }

    private static String commandOf(ProcessHandle process) {
        try {
            return Files.readString(Path.of("/proc/" + process.pid() + "/cmdline"), StandardCharsets.ISO_8859_1);
        } catch (IOException ended) {
            return "";
        }
    }
}
