package dev.slipway.system.harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A real {@code slipway node}, beside a platform or linked to it. */
public final class Worker extends Server {

    private final String id;

    private Worker(String id, Path folder, Map<String, String> variables, List<Object> arguments) {
        super(folder, variables, arguments);
        this.id = id;
    }

    static Worker join(Platform platform, String id, Map<String, String> variables, List<Object> arguments) {
        Path folder = Program.newFolder(id);
        List<Object> command =
                new ArrayList<>(List.of("node", "--id", id, "--data", data(folder), "--join", platform.data()));
        command.addAll(arguments);
        var worker = new Worker(id, folder, variables, command);
        worker.start();
        return worker;
    }

    /** Returns once it is online. Later starts are given nothing but the folder. */
    static Worker link(String id, String url, String token, Map<String, String> variables, List<Object> arguments) {
        Path folder = Program.newFolder(id);
        var worker = new Worker(id, folder, variables, List.of("node", "--data", data(folder)));
        worker.startAdding(Stream.concat(Stream.of("--join", url, "--invite", token), arguments.stream())
                .toArray());
        return worker;
    }

    /** A linked node on a data folder that has first been filled, with another URL than it remembers. */
    public static Worker startOn(String id, Consumer<Path> fill, String url) {
        Path folder = Program.newFolder(id);
        fill.accept(Unchecked.get(() -> Files.createDirectory(data(folder))));
        var worker = new Worker(id, folder, Map.of(), List.of("node", "--data", data(folder)));
        worker.startAdding("--join", url);
        return worker;
    }

    public String id() {
        return id;
    }

    @Override
    void awaitReady(Run started) {
        started.awaitOutput("is online");
    }
}
