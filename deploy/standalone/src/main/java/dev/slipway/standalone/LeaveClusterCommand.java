package dev.slipway.standalone;

import dev.slipway.node.link.LinkFiles;
import dev.slipway.schemas.topic.ClusterFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The one way to move a folder to another cluster. */
@Command(
        name = "leave-cluster",
        description = {
            "Let a stopped service's folder join another cluster when the service next starts.",
            "A node then stops the workloads that the new cluster does not assign it, and keeps their volumes. Uploads"
                    + " that the new cluster does not use expire. Gateways and orchestrators read their state anew."
        })
final class LeaveClusterCommand implements Callable<Integer> {

    /** A folder of 0.1.0 has no cluster file, and is known by a journal, a copy, stores or a blob. */
    private static final Pattern SIGN_OF_A_SERVICE =
            Pattern.compile(Pattern.quote(ClusterFolder.FILE) + "|worker\\.lock|views|last-ran|[0-9a-f]{64}");

    @Parameters(
            paramLabel = "DIR",
            description = "A service's data folder, a blob folder, or the folder of `slipway up`.")
    Path folder = Path.of("");

    @Spec
    CommandSpec command = CommandSpec.create();

    @Override
    public Integer call() throws IOException {
        Path root = folder.toAbsolutePath().normalize();
        List<Path> folders = Stream.concat(Stream.of(root), UpStores.serviceFolders(root))
                .filter(LeaveClusterCommand::isAServices)
                .toList();
        if (folders.isEmpty()) {
            throw new CannotRunException("Expected a folder of Slipway's at " + root + " and found none.");
        }
        for (Path leaving : folders) {
            ClusterFolder.leave(leaving);
            new LinkFiles(leaving).forget();
            command.commandLine()
                    .getOut()
                    .println(leaving + " will join the cluster in which its service next starts.");
        }
        return 0;
    }

    private static boolean isAServices(Path folder) {
        if (!Files.isDirectory(folder)) {
            return false;
        }
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.map(entry -> entry.getFileName().toString()).anyMatch(SIGN_OF_A_SERVICE.asMatchPredicate());
        } catch (IOException e) {
            throw new CannotRunException("Cannot read %s: %s.".formatted(folder, CannotRunException.reason(e)), e);
        }
    }
}
