package dev.slipway.node.reconcile;

import dev.slipway.node.NodeSettings;
import dev.slipway.node.journal.GenerationId;
import dev.slipway.node.machine.Turns;
import dev.slipway.schemas.plan.Source;
import java.util.Objects;
import org.springframework.stereotype.Component;

/** Downloads, builds and work on the disk queue apart, so that what is cached never waits for the others. */
@Component
final class PreparationTurns {

    private final Turns downloads;
    private final Turns disk;
    private final Turns builds;

    PreparationTurns(NodeSettings settings) {
        downloads = new Turns(settings.maxPreparations());
        disk = new Turns(settings.maxPreparations());
        builds = new Turns(settings.maxPreparations());
    }

    Turns.Turn toDownload(GenerationId id, Source source) {
        return downloads.ask(id.environment(), Objects.requireNonNullElse(source.getSha256(), source.getLocation()));
    }

    Turns.Turn atDisk(GenerationId id) {
        return disk.ask(id.environment(), id);
    }

    Turns.Turn toBuild(GenerationId id) {
        return builds.ask(id.environment(), id);
    }
}
