package dev.slipway.node.driver;

import dev.slipway.schemas.status.Progress;
import dev.slipway.schemas.status.Stage;
import org.jspecify.annotations.Nullable;

/** How a driver tells what it is doing. Messages are public: no credential, query, secret or output. */
public interface Steps {

    /** Reports a stage. Call it only for work that really happens. */
    void enter(Stage stage, String message, @Nullable Progress progress);

    /** Fresh figures for the present stage. It may be called as often as is convenient. */
    void progress(Progress progress);

    /** A line for the logs. */
    void note(String message);
}
