package dev.slipway.system.harness;

import dev.slipway.embedded.Login;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;

/** A real {@code slipway up}. */
public final class Platform extends Server {

    private static final AtomicInteger names = new AtomicInteger();

    /** No archive of its own: {@link SharedClasses} has one for all tests, if it is switched on. */
    private static final Map<String, String> UNCACHED = Map.of("SLIPWAY_CACHE", "");

    private Platform(Path folder, Map<String, String> variables, List<Object> arguments) {
        super(folder, variables, arguments);
    }

    /** The arguments are added to the command, such as a plan or {@code --slipway.orchestrator.lost-after=3s}. */
    public static Platform start(String name, Object... arguments) {
        return startWith(UNCACHED, name, arguments);
    }

    public static Platform startWith(Map<String, String> variables, String name, Object... arguments) {
        return start(Program.newFolder(name), variables, arguments);
    }

    /** As {@link #start}, on a data folder that has first been filled. */
    public static Platform startOn(String name, Consumer<Path> fill, Object... arguments) {
        Path folder = Program.newFolder(name);
        fill.accept(Unchecked.get(() -> Files.createDirectory(data(folder))));
        return start(folder, UNCACHED, arguments);
    }

    private static Platform start(Path folder, Map<String, String> variables, Object... arguments) {
        List<Object> command = new ArrayList<>(List.of("up", "--data", data(folder), "--port", Program.freePort()));
        command.addAll(List.of(arguments));
        var platform = new Platform(folder, variables, command);
        platform.start();
        return platform;
    }

    public Path connectionFile() {
        return folder().connectionFile();
    }

    public JsonNode connection() {
        return folder().connection();
    }

    public Login owner() {
        return folder().owner();
    }

    public Map<String, Object> kafkaSettings(Map<String, Object> more) {
        return folder().kafkaSettings(more);
    }

    public Api api() {
        return folder().api();
    }

    private UpFolder folder() {
        return new UpFolder(data());
    }

    /** Runs the command line client, which finds this platform by its data folder. */
    public Run cli(Object... arguments) {
        return Program.run(Map.of("SLIPWAY_DATA", data().toString()), arguments);
    }

    /** As {@link #cli}, but returns while the client still runs. */
    public Run startCli(Object... arguments) {
        return Program.start(
                Program.newFolder("cli").resolve("output"),
                Map.of("SLIPWAY_DATA", data().toString()),
                List.of(arguments));
    }

    /** A name that nothing has been deployed under yet. */
    public Environment newEnvironment(Hub hub) {
        return environment("env-" + names.incrementAndGet(), hub);
    }

    public Environment environment(String name, Hub hub) {
        return new Environment(api(), name, hub);
    }

    /** Starts one more worker, with a new ID and these further arguments, and returns once it is online. */
    public Worker join(Object... arguments) {
        return joinWithJavaOptions("", arguments);
    }

    public Worker joinWithJavaOptions(String options, Object... arguments) {
        return joinWith(Map.of("SLIPWAY_JAVA_OPTS", options), arguments);
    }

    public Worker joinWith(Map<String, String> variables, Object... arguments) {
        return Worker.join(this, "node-" + names.incrementAndGet(), variables, List.of(arguments));
    }

    /** Gives the answer, with {@code token} and {@code url}. */
    public JsonNode invite(Map<String, Object> invite) {
        return api().post("/v1/invites", invite).expect(201).json();
    }

    /** Invites a node with a new ID that may run processes, and returns once it is online through a link. */
    public Worker link(Object... arguments) {
        return linkThrough(null, Map.of(), arguments);
    }

    public Worker linkWithoutProcesses(Object... arguments) {
        String id = "edge-" + names.incrementAndGet();
        JsonNode invite = invite(Map.of("id", id));
        return Worker.link(
                id,
                invite.required("url").asString(),
                invite.required("token").asString(),
                Map.of(),
                List.of(arguments));
    }

    /** @param url null for the invite's own */
    public Worker linkThrough(String url, Map<String, String> variables, Object... arguments) {
        String id = "edge-" + names.incrementAndGet();
        JsonNode invite = invite(Map.of("id", id, "allowProcesses", true));
        return Worker.link(
                id,
                url == null ? invite.required("url").asString() : url,
                invite.required("token").asString(),
                variables,
                List.of(arguments));
    }

    @Override
    void awaitReady(Run started) {
        started.awaitWhileAlive("up is ready", () -> {
            try {
                return Api.JSON
                                .readTree(Files.readAllBytes(connectionFile()))
                                .path("pid")
                                .asLong()
                        == started.pid();
            } catch (NoSuchFileException notYet) {
                return false;
            }
        });
    }
}
