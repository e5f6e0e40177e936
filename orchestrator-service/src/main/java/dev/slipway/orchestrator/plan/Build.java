package dev.slipway.orchestrator.plan;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

public record Build(
        Map<String, String> env,
        Map<String, String> secrets,
        List<String> cache,
        @Nullable String image,
        @Nullable String dockerfile,
        @Nullable String context,
        @Nullable String target) {}
