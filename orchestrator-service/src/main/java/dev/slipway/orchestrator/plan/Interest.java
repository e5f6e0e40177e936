package dev.slipway.orchestrator.plan;

import static java.util.Objects.requireNonNull;

import dev.slipway.schemas.plan.Locations;
import java.net.URL;
import org.jspecify.annotations.Nullable;

/** As much of a workload that follows an artifact as it takes to tell whether a hook's event concerns it. */
public record Interest(
        String artifact,
        SourceKind kind,
        String place,
        @Nullable String revision,
        @Nullable String written) {

    /** Keeps an environment's view small. A longer URL is one that no hook follows by default. */
    private static final int LONGEST_WRITTEN = 500;

    static Interest of(String artifact, Source source, Source declared) {
        String place = switch (source.kind()) {
            case GIT -> requireNonNull(source.git()).ref();
            case IMAGE -> source.location();
            default -> source.fileName();
        };
        String written = switch (declared.kind()) {
            case IMAGE -> declared.location();
            case URL -> Locations.redact(declared.location());
            default -> "";
        };
        return new Interest(
                artifact, source.kind(), place, source.revision(), written.length() > LONGEST_WRITTEN ? "" : written);
    }
}
