package dev.slipway.orchestrator.plan;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

public record Vm(
        @Nullable Long diskBytes,
        List<String> sshKeys,
        @Nullable String userData,
        boolean disposable,
        Firmware firmware,
        boolean templated) {

    public enum Firmware {
        UNKNOWN,
        AUTO,
        BIOS,
        UEFI
    }

    /** With its references, if they are filled in. */
    Optional<String> template() {
        return Optional.ofNullable(userData).filter(text -> templated);
    }
}
