package dev.slipway.node.driver;

import dev.slipway.node.journal.GenerationId;
import dev.slipway.node.output.OutputSegments;
import java.nio.file.Path;

/** The folder of one generation. A driver may keep files of its own in it; all of it goes with the generation. */
public record Workspace(GenerationId id, Path folder) {

    /** Where the artifact is unpacked and the workload starts. */
    public Path work() {
        return folder.resolve("work");
    }

    /** What the workload has printed. */
    public OutputSegments output() {
        return new OutputSegments(folder);
    }
}
