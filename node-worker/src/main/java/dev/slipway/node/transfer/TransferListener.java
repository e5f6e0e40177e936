package dev.slipway.node.transfer;

import dev.slipway.schemas.status.Progress;
import dev.slipway.schemas.status.Saving;
import org.jspecify.annotations.Nullable;

/** Hears how a fetch is going, always on the thread that asked for it. A cache hit calls nothing. */
public interface TransferListener {

    /** Called at the start and then several times a second, whether or not bytes arrive. */
    void downloading(Progress progress);

    /** A delta is about to be fetched in place of the file, and the progress is of that. Null if it is given up again. Only an update calls it. */
    default void saves(@Nullable Saving saving) {}

    /** Called again and again while no byte can be asked for. Only an update calls it. */
    default void waits(String reason) {}

    /** All bytes are here. If they turn out to have come wrong from a peer or a mirror, downloading starts again. */
    void verifying();

    /** Something for the logs, such as a retry or a change of source. It holds no credential and no query. */
    void note(String message);
}
