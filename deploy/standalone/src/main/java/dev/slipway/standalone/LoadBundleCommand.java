package dev.slipway.standalone;

import dev.slipway.node.transfer.BundleLoader;
import dev.slipway.node.transfer.Figures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "load-bundle",
        description = {
            "Put the artifacts of a file from `slipway bundle` into a node's cache.",
            "The node may be running. Run it on the node's machine, as the node's user."
        })
final class LoadBundleCommand implements Callable<Integer> {
    @Parameters(paramLabel = "FILE", description = "The bundle.")
    Path bundle = Path.of("");

    @Option(
            names = "--data",
            paramLabel = "DIR",
            required = true,
            description = "The node's data folder, or that of `slipway up`.")
    Path folder = Path.of("");

    @Spec
    CommandSpec command = CommandSpec.create();

    @Override
    public Integer call() {
        Path root = folder.toAbsolutePath().normalize();
        Path node = Stream.concat(Stream.of(root), UpStores.serviceFolders(root))
                .filter(each -> Files.exists(each.resolve("worker.lock")))
                .findFirst()
                .orElseThrow(() -> new CannotRunException(
                        "Expected the data folder of a node at %s, and found none that this user may read."
                                .formatted(root)));
        try {
            requireOwnerOf(node);
            BundleLoader.Summary loaded = BundleLoader.load(bundle, node);
            command.commandLine()
                    .getOut()
                    .printf(
                            "Loaded version %d of %s: %d %s, %s.%n",
                            loaded.version(),
                            loaded.environment(),
                            loaded.files(),
                            loaded.files() == 1 ? "file" : "files",
                            Figures.size(loaded.bytes()));
            return 0;
        } catch (BundleLoader.BadBundleException e) {
            throw new CannotRunException("Expected a bundle at %s and found %s.".formatted(bundle, e.getMessage()), e);
        } catch (IOException e) {
            throw new CannotRunException(
                    "Cannot load %s into %s: %s.".formatted(bundle, node, CannotRunException.reason(e)), e);
        }
    }

    /** The worker could not take over another user's files. */
    private static void requireOwnerOf(Path node) throws IOException {
        String owner = Files.getOwner(node).getName();
        if (!Files.getOwner(Path.of("/proc/self")).getName().equals(owner)) {
            throw new CannotRunException("The folder %s belongs to %s. Run this as that user, with `sudo -u %s`."
                    .formatted(node, owner, owner));
        }
    }
}
