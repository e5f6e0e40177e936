package dev.slipway.standalone;

import dev.slipway.node.NodeApplication;
import dev.slipway.node.link.LinkFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** One worker: linked to a gateway, beside an {@code up} on this machine, or speaking to a Kafka cluster. */
@Command(
        name = "node",
        description = {
            "Run one worker. With --join URL and --invite it links to a gateway, and later starts need only --data.",
            "With --join UP_DIR it works for a `slipway up` on this machine, and otherwise against any Kafka and schema registry."
        },
        sortOptions = false)
final class NodeCommand implements Callable<Integer> {

    private static final Pattern DNS_LABEL = Pattern.compile("[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?");

    @Option(names = "--id", paramLabel = "ID", description = "The node's name, a DNS label.")
    @Nullable
    String id;

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description = "Where it keeps its journal, cache, workloads and volumes.")
    @Nullable
    Path data;

    @Option(
            names = "--join",
            paramLabel = "URL|UP_DIR",
            description = "A gateway's URL, or the data folder of a `slipway up`.")
    @Nullable
    String join;

    @Option(names = "--invite", paramLabel = "TOKEN", description = "What `slipway nodes invite` has printed.")
    @Nullable
    String invite;

    @Option(names = "--join-only", description = "Join the gateway and end, as when preparing a machine.")
    boolean joinOnly;

    @Mixin
    NodeOptions node = new NodeOptions();

    @Mixin
    ExtraSettings extra = new ExtraSettings();

    @Override
    public Integer call() throws IOException, InterruptedException {
        Settings settings = node.settings().with(extra.settings());
        if (id != null && !DNS_LABEL.matcher(id).matches()) {
            throw new CannotRunException(
                    "Expected a node ID of at most 63 lower-case letters, digits and inner hyphens, and found '" + id
                            + "'.");
        }
        boolean joinsAGateway = join != null && LinkedNode.isUrl(join);
        if ((invite != null || joinOnly) && !joinsAGateway) {
            throw new CannotRunException((joinOnly && invite == null ? "--join-only" : "An invite")
                    + " needs --join with the gateway's URL, such as https://deploy.example:7443.");
        }
        if (joinsAGateway || (join == null && data != null && new LinkFiles(data).exist())) {
            runLinked(settings);
            return 0;
        }
        FullArchive.require("A node that has not joined a gateway with --join URL");
        if (join == null) {
            LoneService.run(
                    "node",
                    NodeApplication.builder(),
                    settings.with("slipway.node.id", id).with("slipway.node.data-dir", data));
            return 1;
        }
        if (id == null || data == null) {
            throw new CannotRunException(
                    "A node that joins needs a name and a folder of its own: add --id ID and --data DIR.");
        }
        if (id.equals(UpCommand.NODE)) {
            throw new CannotRunException(
                    "The ID '" + id + "' belongs to the node inside `slipway up`; choose another.");
        }
        runBeside(Path.of(join), id, ownFolder(data), settings);
        return 1;
    }

    private static Path ownFolder(Path data) {
        if (Files.exists(data.resolve(Installation.FILE))) {
            throw new CannotRunException(
                    data + " belongs to a `slipway up`; give the node a folder of its own with --data.");
        }
        return data;
    }

    /** Returns only with {@code --join-only}. */
    private void runLinked(Settings settings) throws IOException, InterruptedException {
        if (data == null) {
            throw new CannotRunException("A node that joins needs a folder of its own: add --data DIR.");
        }
        try (DataFolder folder = DataFolder.claim(ownFolder(data))) {
            var linked = new LinkedNode(folder);
            if (join != null) {
                linked.join(join, invite, id, settings);
            }
            if (!joinOnly) {
                linked.run(id, settings, extra);
            }
        }
    }

    private void runBeside(Path upFolder, String id, Path data, Settings settings)
            throws IOException, InterruptedException {
        Installation up = Installation.find(upFolder)
                .orElseThrow(() -> new CannotRunException("No `slipway up` has run on " + upFolder
                        + "; give --join the folder that `up` names when it starts."));
        try (DataFolder folder = DataFolder.claim(data)) {
            Settings wiring = up.wiring().with("slipway.node.id", id).with("slipway.node.data-dir", folder.root());
            extra.refuse(wiring.asMap().keySet());
            var process = new Foreground(folder, settings, "Stopping node " + id + ".");
            process.say("Node %s is joining %s".formatted(id, up.url()));
            var watch = new NodeWatch(up, id);
            process.startService("node", NodeApplication::builder, wiring.with("slipway.node.allow-processes", true));
            watch.await(process);
            process.say("Node %s is online. Its log is %s".formatted(id, process.logFile()));
            process.sayToAPerson(() -> List.of("Press Ctrl-C to stop it. Its workloads go on running."));
            process.parts().awaitFailure();
        }
    }
}
