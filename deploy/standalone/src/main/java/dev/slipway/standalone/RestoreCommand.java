package dev.slipway.standalone;

import dev.slipway.cli.terminal.Shell;
import dev.slipway.embedded.EmbeddedBroker;
import dev.slipway.embedded.EmbeddedRegistry;
import dev.slipway.schemas.folder.PrivateFolders;
import dev.slipway.schemas.wire.RegistryUnavailableException;
import dev.slipway.standalone.backup.BackupFile;
import dev.slipway.standalone.backup.Restore;
import dev.slipway.standalone.backup.Stores;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.config.ConfigDataEnvironmentPostProcessor;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.ConfigurableEnvironment;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "restore",
        description = {
            "Bring a backup into an empty folder for `slipway up`, or into a cluster's empty Kafka.",
            "For a cluster, give --spring.kafka.bootstrap-servers, --slipway.schema-registry.url and"
                    + " --slipway.gateway.blob-dir, before any of its services has started."
        })
final class RestoreCommand implements Callable<Integer> {

    private static final String KAFKA = "spring.kafka.bootstrap-servers";
    private static final String BLOBS = "slipway.gateway.blob-dir";

    @Parameters(paramLabel = "FILE", description = "What `slipway backup` has written.")
    Path file = Path.of("");

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description = "The folder for `slipway up`. Default: $SLIPWAY_DATA, else ~/.local/share/slipway.")
    @Nullable
    Path data;

    @Mixin
    ExtraSettings extra = new ExtraSettings();

    @Override
    public Integer call() throws InterruptedException {
        LogFile.silence();
        ConfigurableEnvironment given = withImports(extra.settings());
        LogFile.applyLevels(given);
        boolean intoACluster =
                data == null && Binder.get(given).bind(KAFKA, String[].class).isBound();
        try (BackupFile backup = BackupFile.open(file)) {
            List<String> report = intoACluster ? intoCluster(backup, given) : intoFolder(backup);
            report.forEach(extra.command.commandLine().getOut()::println);
        } catch (IOException | KafkaException | RegistryUnavailableException e) {
            throw new CannotRunException("The restore has failed: " + CannotRunException.reason(e) + ".", e);
        }
        return 0;
    }

    private List<String> intoFolder(BackupFile backup) throws IOException, InterruptedException {
        extra.refuse(Installation.wiringNames());
        try (var folder = RestoredFolder.begin(data == null ? DataFolder.byDefault(System.getenv()) : data)) {
            Path root = folder.root();
            Installation up = Installation.restore(root, backup.logins());
            ConfigurableEnvironment settings = withImports(Settings.NONE
                    .with(BLOBS, root.resolve("blobs"))
                    .with(extra.settings())
                    .with(up.wiring()));
            var broker =
                    EmbeddedBroker.start(root.resolve("kafka"), up.kafkaPort(), up.controllerPort(), up.accounts());
            try (broker) {
                var registry = EmbeddedRegistry.start(root.resolve("registry"), up.registryPort(), up.accounts());
                try (registry) {
                    restore(settings, root.resolve("secrets")).from(backup);
                }
            }
            Path volumes = root.resolve("node/volumes");
            if (backup.manifest().localVolumes() != null) {
                PrivateFolders.forOwner(volumes);
            }
            folder.finish();
            List<String> report = new ArrayList<>();
            report.add("Restored the backup of %s into %s."
                    .formatted(backup.manifest().createdAt(), root));
            report.addAll(backup.manifest().adviceOnVolumes(volumes.toString()));
            report.add("Stop the old one, and start `slipway up --data %s` with the same options."
                    .formatted(Shell.quote(root.toString())));
            report.add("Linked nodes go on once their URL leads here.");
            return report;
        }
    }

    private List<String> intoCluster(BackupFile backup, ConfigurableEnvironment settings)
            throws IOException, InterruptedException {
        for (String needed : List.of("slipway.schema-registry.url", BLOBS)) {
            if (!Binder.get(settings).bind(needed, String.class).isBound()) {
                throw new CannotRunException(
                        "A restore into a cluster also needs --%s, as its gateways have it. For `slipway up`, name a folder with --data."
                                .formatted(needed));
            }
        }
        restore(settings, null).from(backup);
        List<String> report = new ArrayList<>(List.of(
                "Restored the backup of %s into the cluster. Stop the old `slipway up`, and start the services."
                        .formatted(backup.manifest().createdAt()),
                "Linked nodes go on once their URL leads to the gateways.",
                "Hooks and sign-ins that were made with the admin token need gateways with the same one:",
                "  unzip -p %s logins.json".formatted(Shell.quote(file.toString())),
                "The node local was part of `up`. Its workloads need a worker with --id local, or a new plan."));
        if (backup.hasSecretFiles()) {
            report.add("That worker also needs the files of its secrets folder:");
            report.add("  unzip %s 'secrets/*' -d NODE_DATA".formatted(Shell.quote(file.toString())));
        }
        report.addAll(backup.manifest().adviceOnVolumes("NODE_DATA/volumes"));
        return report;
    }

    private static Restore restore(ConfigurableEnvironment settings, @Nullable Path secrets) {
        return new Restore(
                Stores.of(settings),
                folder(settings, BLOBS).orElseThrow(),
                folder(settings, "slipway.gateway.keys-dir").orElse(null),
                secrets);
    }

    private static Optional<Path> folder(ConfigurableEnvironment settings, String name) {
        var bound = Binder.get(settings).bind(name, String.class);
        return bound.isBound()
                ? Optional.of(Path.of(bound.get()).toAbsolutePath().normalize())
                : Optional.empty();
    }

    /** With the files that {@code spring.config.import} names, as a service has them. */
    private static ConfigurableEnvironment withImports(Settings arguments) {
        ConfigurableEnvironment settings =
                arguments.with("spring.config.name", "slipway-restore").asEnvironment();
        ConfigDataEnvironmentPostProcessor.applyTo(settings);
        return settings;
    }
}
