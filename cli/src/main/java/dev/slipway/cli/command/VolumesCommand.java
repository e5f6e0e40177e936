package dev.slipway.cli.command;

import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Route;
import dev.slipway.cli.terminal.Line;
import dev.slipway.cli.terminal.Table;
import dev.slipway.cli.watch.VolumeList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "volumes",
        customSynopsis = "slipway volumes [OPTIONS] [ENV]",
        description = "List the volumes, disks and stacks of one environment, or of all.")
final class VolumesCommand extends EnvironmentCommand {

    @Option(
            names = "--abandon",
            paramLabel = "VOLUME",
            description = "Give up a MISSING one, such as db/0/data, so that its instance starts with an empty one.")
    private @Nullable String abandon;

    @Mixin
    private final Confirmation confirmation = new Confirmation();

    VolumesCommand(Context context) {
        super(context);
    }

    @Override
    public Integer call() {
        List<String> operands = operands(1);
        if (abandon != null) {
            return abandon(named(operands), abandon);
        }
        List<Json> environments = operands.isEmpty()
                ? gateway().list(Route.of("environments"))
                : List.of(gateway().get(Route.environment(operands.get(0))));
        return context.showList(
                environments.stream()
                        .flatMap(environment -> environment.list("volumes").stream()
                                .map(volume -> volume.with("environment", environment.text("name"))))
                        .toList(),
                "No volumes.",
                new Table("ENVIRONMENT", "VOLUME", "NODE", "STATE", "SIZE"),
                (table, volume) -> table.row(
                        volume.text("environment"),
                        VolumeList.name(volume),
                        volume.text("node"),
                        Line.ofState(volume.text("state")),
                        VolumeList.size(volume)));
    }

    private int abandon(String environment, String volume) {
        if (!volume.matches("[\\w-]+/\\d{1,9}/[\\w-]+")) {
            throw misuse("expected a volume as WORKLOAD/REPLICA/NAME, found '" + volume + "'");
        }
        Route route = Route.environment(environment)
                .then("volumes")
                .then(volume.split("/", -1))
                .then("abandon");
        confirmation.require(
                context,
                "Give up " + volume + " of " + environment,
                "Its data is no longer waited for, and its instance starts with an empty volume.");
        return context.show(
                gateway().post(route),
                unused -> terminal()
                        .print("Abandoned " + volume + ". An instance that needs it starts with an empty one."));
    }
}
