package dev.slipway.orchestrator.simulation;

import dev.slipway.orchestrator.state.Write;
import dev.slipway.orchestrator.store.Output;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.view.View;
import dev.slipway.schemas.view.ViewKind;
import dev.slipway.schemas.wire.AvroBytes;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** A sealed value goes from its request to the secret's view, and to no other record and no changelog. */
final class OnlyViewsHoldSealedValues extends Invariant {

    /** With which every simulated one begins. */
    static final String MARK = "SEALED:";

    /** The core can have one only in the decision about its request, unless that stores it. */
    private boolean inHand;

    @Override
    void onRequest(Request request) {
        inHand = request.getSealedSecret() != null;
    }

    @Override
    void afterWrites(List<Write> writes, World world) {
        if (inHand) {
            writes.stream()
                    .filter(write -> write.value() != null)
                    .forEach(write -> check(write.key(), world.state.encode(write.value())));
        }
    }

    @Override
    void afterDecision(World world) {
        inHand = false;
    }

    @Override
    void afterOutput(Output output, World world) {
        boolean allowed = output.value() instanceof View view && view.getKind() == ViewKind.SECRET;
        if (inHand && !allowed && output.value() != null) {
            check(output.topic().name() + " " + output.key(), AvroBytes.encode(output.value()));
        }
    }

    private void check(String place, byte[] value) {
        require(!new String(value, StandardCharsets.ISO_8859_1).contains(MARK), () -> place + " holds a sealed value");
    }
}
