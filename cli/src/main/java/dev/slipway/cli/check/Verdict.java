package dev.slipway.cli.check;

import dev.slipway.cli.api.Json;
import java.util.List;

/**
 * What is wrong with one plan.
 *
 * @param environments those that it was checked for
 * @param faults as the API has them, with {@code environments} on each that only some of those have
 * @param warnings what is allowed and seldom meant
 */
public record Verdict(String file, List<String> environments, List<Json> faults, List<String> warnings) {

    public static Verdict unreadable(String file, String why) {
        return new Verdict(
                file, List.of(), List.of(Json.object().with("path", "").with("message", why)), List.of());
    }

    public boolean isValid() {
        return faults.isEmpty();
    }

    public Json toJson() {
        return Json.object()
                .with("file", file)
                .with("valid", isValid())
                .with("environments", environments)
                .with("errors", faults)
                .with("warnings", warnings);
    }
}
