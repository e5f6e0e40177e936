package dev.slipway.orchestrator.simulation;

import dev.slipway.orchestrator.state.Write;
import dev.slipway.orchestrator.store.Output;
import dev.slipway.schemas.view.View;
import dev.slipway.schemas.view.ViewKind;
import dev.slipway.schemas.wire.AvroBytes;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** A sealed value goes from its request to the secret's view, and to no other record and no changelog. */
final class OnlyViewsHoldSealedValues extends Invariant {

    /** With which every simulated one begins. */
    static final String MARK = "SEALED:";

    private boolean anySent;

    @Override
    void afterWrites(List<Write> writes, World world) {
        anySent = anySent || world.requests.stream().anyMatch(request -> request.getSealedSecret() != null);
        if (anySent) {
            writes.stream()
                    .filter(write -> write.value() != null)
                    .forEach(write -> check(write.key(), world.state.encode(write.value())));
        }
    }

    @Override
    void afterOutput(Output output, World world) {
        boolean allowed = output.value() instanceof View view && view.getKind() == ViewKind.SECRET;
        if (anySent && !allowed && output.value() != null) {
            check(output.topic().name() + " " + output.key(), AvroBytes.encode(output.value()));
        }
    }

    private void check(String place, byte[] value) {
        require(!new String(value, StandardCharsets.ISO_8859_1).contains(MARK), () -> place + " holds a sealed value");
    }
}
