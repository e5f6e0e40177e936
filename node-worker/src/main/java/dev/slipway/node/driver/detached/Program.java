package dev.slipway.node.driver.detached;

import dev.slipway.schemas.plan.Resources;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Something to run detached.
 *
 * @param environment all that it gets; nothing of the worker's is added
 * @param limits enforced where the machine allows it
 */
public record Program(List<String> command, Map<String, String> environment, Path workingFolder, Resources limits) {

    /** Leaves out the command and the environment, which are private. */
    @Override
    public String toString() {
        return "Program in " + workingFolder;
    }
}
