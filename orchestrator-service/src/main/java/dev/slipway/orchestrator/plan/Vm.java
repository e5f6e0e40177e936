package dev.slipway.orchestrator.plan;

import java.util.List;
import org.jspecify.annotations.Nullable;

public record Vm(
        @Nullable Long diskBytes,
        List<String> sshKeys,
        @Nullable String userData,
        boolean disposable) {}
