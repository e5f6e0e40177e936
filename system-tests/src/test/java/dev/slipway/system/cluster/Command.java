package dev.slipway.system.cluster;

import dev.slipway.system.harness.Run;
import dev.slipway.system.harness.Tools;
import dev.slipway.system.harness.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A program of the machine, run in a folder that also gets its output. */
record Command(Path folder, Path program, Map<String, String> variables) {

    static Command of(Path folder, String name) {
        return new Command(folder, Tools.find(name), Map.of());
    }

    Command with(Map<String, String> variables) {
        return new Command(folder, program, variables);
    }

    /** The output of a run that must succeed. */
    String run(Object... arguments) {
        return start(arguments).awaitExit().succeeded().output();
    }

    Run start(Object... arguments) {
        List<String> command = new ArrayList<>(List.of(program.toString()));
        List.of(arguments).forEach(argument -> command.add(argument.toString()));
        var builder = new ProcessBuilder(command).directory(folder.toFile());
        builder.environment().putAll(variables);
        return Run.of(builder, Unchecked.get(() -> Files.createTempFile(folder, program.getFileName() + "-", ".out")));
    }
}
