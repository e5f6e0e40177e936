package dev.slipway.system.faults.rig;

import dev.slipway.embedded.EmbeddedRegistry;
import java.nio.file.Path;

/** Slipway's built-in schema registry, alone in a process. Takes its folder and its port. */
public final class RegistryMain {

    private RegistryMain() {}

    public static void main(String[] arguments) {
        EmbeddedRegistry.start(Path.of(arguments[0]), Integer.parseInt(arguments[1]));
    }
}
