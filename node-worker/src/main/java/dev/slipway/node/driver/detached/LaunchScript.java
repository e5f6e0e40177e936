package dev.slipway.node.driver.detached;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.plan.VariableNames;
import dev.slipway.schemas.status.ErrorCode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The script of the shell that starts a program, waits for it and writes down its exit code. It is fed on standard
 * input, so that nothing in it shows in a file or on a command line. The shell reads it whole before it runs any of it,
 * so a worker that dies while writing it has started nothing.
 */
final class LaunchScript {

    /** What the script prints when the program is in its control groups and about to be executed. */
    static final String STARTED = "started";

    private static final String SIGNALS = "HUP INT QUIT TERM USR1 USR2";
    private static final Pattern SHELL_NAME = Pattern.compile("[A-Za-z_]\\w*");

    private LaunchScript() {}

    /**
     * The shell's standard error must be a pipe that nobody reads. It becomes the program's output, and opening it anew
     * gives its other end, so no further process is needed to make one.
     *
     * @param doors files to which a process writes 0 to move itself into a control group
     * @param copier the script of {@link OutputCopier}, which stays outside those groups and their limits
     */
    static String of(Program program, List<Path> doors, String copier, ExitFile exitFile) throws StepFailure {
        List<String> lines = new ArrayList<>();
        lines.add("{");
        lines.add("exec 3</proc/self/fd/2 4>&2 2>/dev/null");
        // Both shells must survive a program that signals its own process group, and the program must not ignore
        // signals.
        lines.add("trap '' " + SIGNALS);
        lines.add("{\n" + copier + "} <&3 3<&- 4>&- >/dev/null &");
        lines.add("trap : " + SIGNALS);
        lines.add("exec 3<&-");
        lines.add("echo \"" + ExitFile.NO_CODE + "$!\" 1<>" + quote(exitFile.path()) + " || exit");
        lines.add("(");
        lines.add("exec 2>&1");
        for (Path door : doors) {
            lines.add("echo 0 >" + quote(door) + " || exit");
        }
        lines.add("cd " + quote(program.workingFolder()) + " || exit");
        lines.add("unset OLDPWD");
        String exec = exec(program, lines);
        lines.add("trap '' PIPE; echo " + STARTED + "; trap - PIPE");
        lines.add(exec + " </dev/null >&4 2>&4 4>&-");
        lines.add(")");
        lines.add("code=$?");
        lines.add("echo $code 1<>" + quote(exitFile.path()));
        lines.add("exit $code");
        lines.add("}\n");
        return String.join("\n", lines);
    }

    /** For a program that needs no shell to wait for it. */
    static String inPlaceOfTheShell(Program program) throws StepFailure {
        List<String> lines = new ArrayList<>(List.of("{", "cd " + quote(program.workingFolder()) + " || exit"));
        String exec = exec(program, lines);
        lines.add(exec + " </dev/null\n}\n");
        return String.join("\n", lines);
    }

    /** Adds the lines that set the program's variables, and returns the one that runs it. */
    private static String exec(Program program, List<String> lines) throws StepFailure {
        List<String> command = new ArrayList<>(export(program.environment(), lines));
        command.addAll(program.command());
        var exec = new StringBuilder("exec");
        for (String word : command) {
            exec.append(' ').append(quote(word));
        }
        return exec.toString();
    }

    /**
     * A shell cannot export a name such as {@code spring.profiles.active}. Those travel under other names, and this
     * returns the words that make {@code env} rename them without showing a value.
     */
    private static List<String> export(Map<String, String> environment, List<String> lines) throws StepFailure {
        List<String> unset = new ArrayList<>();
        List<String> renamed = new ArrayList<>();
        for (Map.Entry<String, String> variable : environment.entrySet()) {
            String name = variable.getKey();
            if (!SHELL_NAME.matcher(name).matches()) {
                if (!VariableNames.NAME.matcher(name).matches()) {
                    throw new StepFailure(
                            ErrorCode.START_FAILED,
                            "expected letters, digits and _ . - : [ ] in a variable's name and found '" + name + "'");
                }
                String carrier = "SLIPWAY_CARRIER_" + renamed.size();
                unset.add("-u " + carrier);
                renamed.add(name + "=${" + carrier + "}");
                name = carrier;
            }
            lines.add("export " + name + "=" + quote(variable.getValue()));
        }
        return renamed.isEmpty()
                ? List.of()
                : List.of("/usr/bin/env", "-S", String.join(" ", unset) + " " + String.join(" ", renamed));
    }

    static String quote(Object word) throws StepFailure {
        String text = word.toString();
        if (text.indexOf('\0') >= 0) {
            throw new StepFailure(
                    ErrorCode.START_FAILED,
                    "expected text in the command, the variables and the secrets, and found a NUL character");
        }
        return "'" + text.replace("'", "'\\''") + "'";
    }
}
