package dev.slipway.node.journal;

import dev.slipway.schemas.journal.GenerationEntry;
import dev.slipway.schemas.node.Generation;

/** Names one generation of one instance. Its text is safe as the name of a file. */
public record GenerationId(String environment, String workload, int replica, long number) {

    public static GenerationId of(GenerationEntry entry) {
        Generation generation = entry.getGeneration();
        return new GenerationId(
                entry.getEnvironment(),
                generation.getDefinition().getName(),
                entry.getReplica(),
                generation.getNumber());
    }

    @Override
    public String toString() {
        return environment + "." + workload + "." + replica + "." + number;
    }
}
