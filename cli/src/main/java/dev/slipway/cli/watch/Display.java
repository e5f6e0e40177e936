package dev.slipway.cli.watch;

import dev.slipway.cli.api.Deployment;
import dev.slipway.cli.api.Json;

/** Shows a deployment while it runs. */
interface Display extends AutoCloseable {

    /** For {@code --json}, which prints only the end. */
    Display NONE = new Display() {};

    default void status(Deployment deployment) {}

    default void event(Json event) {}

    @Override
    default void close() {}
}
