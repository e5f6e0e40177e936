package dev.slipway.node.driver.detached;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What Linux says of a living process.
 *
 * @param cpuTicks its own, and those of the children that it has waited for
 */
public record ProcessFacts(long pid, long parent, long session, long startTicks, long cpuTicks) {

    static Stream<ProcessFacts> all() {
        return Arrays.stream(Objects.requireNonNull(new File("/proc").list()))
                .filter(name -> Character.isDigit(name.charAt(0)))
                .flatMap(name -> of(Long.parseLong(name)).stream());
    }

    /** Empty for a process that has ended, also if nobody has reaped it. */
    public static Optional<ProcessFacts> of(long pid) {
        String stat = read(pid, "stat");
        int nameEnd = stat.lastIndexOf(')');
        if (nameEnd < 0) {
            return Optional.empty();
        }
        // Fields from the third on, as proc(5) counts them. A zombie with threads has only lost its first one.
        String[] fields = stat.substring(nameEnd + 2).split(" ");
        if (fields[0].equals("X") || (fields[0].equals("Z") && Long.parseLong(fields[17]) <= 1)) {
            return Optional.empty();
        }
        return Optional.of(new ProcessFacts(
                pid,
                Long.parseLong(fields[1]),
                Long.parseLong(fields[3]),
                Long.parseLong(fields[19]),
                Arrays.stream(fields, 11, 15).mapToLong(Long::parseLong).sum()));
    }

    /** The value that the process was started with, or nothing. */
    String variable(String name) {
        String variables = "\0" + read(pid, "environ") + "\0";
        int at = variables.indexOf("\0" + name + "=");
        return at < 0 ? "" : variables.substring(at + name.length() + 2, variables.indexOf('\0', at + 1));
    }

    public List<String> command() {
        return List.of(read(pid, "cmdline").split("\0"));
    }

    /** Where its standard input comes from, or nothing. */
    String input() {
        return descriptor(0);
    }

    /** Where its standard output goes, or nothing. */
    String output() {
        return descriptor(1);
    }

    private String descriptor(int number) {
        try {
            return Files.readSymbolicLink(Path.of("/proc/" + pid + "/fd/" + number))
                    .toString();
        } catch (IOException e) {
            return "";
        }
    }

    static String read(long pid, String file) {
        try (var in = new FileInputStream("/proc/" + pid + "/" + file)) {
            return new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
        } catch (IOException e) {
            return "";
        }
    }
}
