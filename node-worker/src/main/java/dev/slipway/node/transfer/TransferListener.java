package dev.slipway.node.transfer;

import dev.slipway.schemas.status.Progress;

/** Hears how a fetch is going, always on the thread that asked for it. A cache hit calls nothing. */
public interface TransferListener {

    /** Called at the start and then several times a second, whether or not bytes arrive. */
    void downloading(Progress progress);

    /** All bytes are here. If they turn out to have come wrong from a peer or a mirror, downloading starts again. */
    void verifying();

    /** Something for the logs, such as a retry or a change of source. It holds no credential and no query. */
    void note(String message);
}
