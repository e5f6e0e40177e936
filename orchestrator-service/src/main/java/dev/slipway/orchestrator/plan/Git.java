package dev.slipway.orchestrator.plan;

import java.util.List;
import org.jspecify.annotations.Nullable;

public record Git(String ref, List<String> build, @Nullable String output) {}
