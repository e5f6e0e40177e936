package dev.slipway.cli.command;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.cli.api.Deployment;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Route;
import dev.slipway.cli.document.Archives;
import dev.slipway.cli.watch.VolumeList;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "volume",
        description = {
            "Export, import or move a volume. 'slipway volumes' lists them.",
            "The replica that uses it is stopped meanwhile."
        })
final class VolumeCommand extends ClientCommand {
    private static final Pattern VOLUME = Pattern.compile("([a-z0-9-]+)(?:/(\\d{1,9}))?/([\\w-]+)");
    private static final Pattern REPLICA = Pattern.compile("([a-z0-9-]+)(?:/(\\d{1,9}))?");
    private static final String VOLUME_HELP = "Such as db/0/data, or db/data for replica 0.";

    VolumeCommand(Context context) {
        super(context);
    }

    @Override
    public Integer call() {
        throw misuse("expected export, import or move");
    }

    @Command(name = "export", description = "Write a volume to a .tar.gz file, and verify it.")
    int export(
            @Parameters(paramLabel = "ENV", description = "The environment.") String environment,
            @Parameters(paramLabel = "VOLUME", description = VOLUME_HELP) String volume,
            @Parameters(paramLabel = "FILE", description = "It must not exist.") Path file) {
        Route route = routeOf(environment, volume).then("export");
        Archives.requireNew(file);
        var following = new Following(context);
        Deployment ended =
                following.watch(following.submit(environment, () -> gateway().post(route)));
        // The archive is whole even if the replica has not come up again.
        if (ended.json().get("transfer").flag("done")) {
            Archives.download(context.patientGateway(), ended.json(), file);
            terminal()
                    .note("Wrote " + file + ", with the SHA-256 "
                            + ended.json().get("transfer").text("sha256"));
        }
        context.show(ended.json(), unused -> {});
        return ended.state().equals("SUCCEEDED") ? 0 : 1;
    }

    @Command(name = "import", description = "Replace what a volume holds with a .tar.gz file.")
    int importFile(
            @Parameters(paramLabel = "ENV", description = "The environment.") String environment,
            @Parameters(paramLabel = "VOLUME", description = VOLUME_HELP) String volume,
            @Parameters(paramLabel = "FILE", description = "As 'volume export' writes it.") Path file,
            @Option(
                            names = "--replace",
                            description = "Confirm that what it holds now is deleted. A MISSING one needs none.")
                    boolean replace,
            @Mixin Confirmation confirmation) {
        Route route = routeOf(environment, volume).then("import");
        // Without --replace, the gateway takes it only for a volume that holds nothing.
        if (replace) {
            confirmation.require(context, "Replace " + volume + " of " + environment + " with " + file, notes -> {
                String name = volume.replaceFirst("^([^/]+)/([^/]+)$", "$1/0/$2");
                VolumeList.printLoss(name, gateway().get(Route.environment(environment)), notes);
            });
        }
        Json body =
                Json.object().with("sha256", context.uploader().uploadOne(file)).with("replace", replace);
        return new Following(context).start(environment, () -> gateway().post(route, body));
    }

    @Command(name = "move", description = "Move a replica with all its volumes to another node.")
    int move(
            @Parameters(paramLabel = "ENV", description = "The environment.") String environment,
            @Parameters(paramLabel = "REPLICA", description = "Such as db/0, or db for replica 0.") String replica,
            @Option(names = "--to", paramLabel = "NODE", description = "Default: one that has room.") @Nullable
                    String node,
            @Option(
                            names = {"-d", "--detach"},
                            description = Following.DETACH_HELP)
                    boolean detach) {
        Matcher parts = REPLICA.matcher(replica);
        if (!parts.matches()) {
            throw misuse("a replica's volumes move together; expected WORKLOAD/REPLICA, found '" + replica + "'");
        }
        Route route = routeOf(environment, parts).then("move").with("to", node);
        return new Following(context, detach).start(environment, () -> gateway().post(route));
    }

    private Route routeOf(String environment, String volume) {
        Matcher parts = VOLUME.matcher(volume);
        if (!parts.matches()) {
            throw misuse("expected a volume as WORKLOAD/REPLICA/NAME, found '" + volume + "'");
        }
        return routeOf(environment, parts).then(parts.group(3));
    }

    private static Route routeOf(String environment, Matcher parts) {
        return Route.environment(environment).then("volumes", parts.group(1), requireNonNullElse(parts.group(2), "0"));
    }
}
