package dev.slipway.standalone;

import dev.slipway.standalone.backup.Backup;
import dev.slipway.standalone.backup.Folders;
import dev.slipway.standalone.backup.Stores;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "backup",
        description = {
            "Write a consistent copy of a running `slipway up` to a file: history, tokens, secrets, keys and uploads.",
            "Volumes and workloads' output are not in it. Deployments wait a moment, and nothing stops."
        })
final class BackupCommand implements Callable<Integer> {

    @Parameters(paramLabel = "FILE", description = "Replaced only once the new backup is whole.")
    Path file = Path.of("");

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description = "The folder of `slipway up`. Default: $SLIPWAY_DATA, else ~/.local/share/slipway.")
    Path data = DataFolder.byDefault(System.getenv());

    @Spec
    CommandSpec command = CommandSpec.create();

    @Override
    public Integer call() throws InterruptedException {
        LogFile.silence();
        Backup.Summary summary;
        try {
            summary = backupOf(data.toAbsolutePath().normalize()).writeTo(file);
        } catch (IOException e) {
            throw new CannotRunException("No backup was made: " + CannotRunException.reason(e) + ".", e);
        }
        PrintWriter out = command.commandLine().getOut();
        out.printf(
                "Wrote %d records and %d files to %s. It holds every key and secret, so keep it private.%n",
                summary.records(), summary.files(), file);
        if (summary.unreadable() > 0) {
            out.printf("Left out %d records that no service can read.%n", summary.unreadable());
        }
        summary.manifest().adviceOnVolumes("NEW_DATA/node/volumes").forEach(out::println);
        return 0;
    }

    private static Backup backupOf(Path root) throws IOException {
        if (Files.isDirectory(root) && !Files.isReadable(root)) {
            throw new AccessDeniedException(root.toString());
        }
        Optional<Installation> found =
                DataFolder.isClaimed(root) && ConnectionFile.isIn(root) ? Installation.find(root) : Optional.empty();
        Installation up = found.orElseThrow(() -> new CannotRunException(
                "No `slipway up` is ready on " + root + "; start it, or name its folder with --data."));
        Folders folders = Folders.notedIn(root)
                .orElseThrow(() -> new CannotRunException(
                        "The `slipway up` on " + root + " is of an earlier release; restart it with this one."));
        return new Backup(root, Stores.of(up.wiring().asEnvironment()), folders, up.logins());
    }
}
