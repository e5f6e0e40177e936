package dev.slipway.node.proxy;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.machine.Secrets;
import dev.slipway.node.transfer.Transfers;
import dev.slipway.origin.Fault;
import dev.slipway.origin.HttpService;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.topic.AssignmentKey;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;

/** Asks a gateway for the secrets of an assignment, sealed to this node's key. */
public final class SecretHandouts implements AutoCloseable {
    private final HttpService gateway;
    private final String key;

    public SecretHandouts(Transfers transfers, Secrets secrets, Duration silence) throws StepFailure, IOException {
        key = secrets.publicKey();
        gateway = new HttpService(
                transfers
                        .gateway()
                        .orElseThrow(
                                () -> new StepFailure(
                                        ErrorCode.START_FAILED,
                                        "expected slipway.node.gateway-url on the node, to fetch secrets from, and found it not set")),
                silence);
    }

    /** @param generation 0 for a proxy's routes */
    public String ask(AssignmentKey assignment, long generation) throws Fault, InterruptedException {
        return gateway.send(
                        "POST",
                        "/v1/secrets/handouts",
                        Map.of("assignment", assignment.toString(), "generation", generation, "key", key))
                .json()
                .path("sealed")
                .asString();
    }

    @Override
    public void close() {
        gateway.close();
    }
}
