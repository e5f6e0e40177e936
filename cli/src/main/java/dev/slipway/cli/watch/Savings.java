package dev.slipway.cli.watch;

import dev.slipway.cli.api.Json;
import dev.slipway.cli.terminal.Terminal;
import dev.slipway.cli.terminal.Units;
import java.util.Collection;
import java.util.stream.Collectors;

/** What deltas have saved, or would. */
public final class Savings {
    private Savings() {}

    /** Such as {@code 0.9 MiB of 43.0 MiB}. */
    public static String inWords(long bytes, long wholeBytes) {
        return Units.bytes(bytes) + " of " + Units.bytes(wholeBytes);
    }

    public static void printPreview(Json preview, Terminal terminal) {
        preview.list("deltas")
                .forEach(delta -> terminal.print(
                        delta.has("bytes")
                                ? "A node on a slow link fetches "
                                        + inWords(delta.number("bytes"), delta.number("wholeBytes")) + " for "
                                        + delta.text("workload") + "."
                                : "The delta for " + delta.text("workload") + " is still being made."));
    }

    /** Replicas on one node share a download. */
    static void printOutcome(Json deployment, Terminal terminal) {
        Collection<Json> deltas = deployment.list("instances").stream()
                .filter(instance -> instance.text("role").equals("NEW") && instance.has("delta"))
                .collect(Collectors.toMap(
                        instance -> instance.text("node") + " " + instance.text("sha256"),
                        instance -> instance.get("delta"),
                        (one, same) -> one))
                .values();
        if (!deltas.isEmpty()) {
            terminal.print("Fetched " + inWords(sum(deltas, "bytes"), sum(deltas, "wholeBytes")) + ", as "
                    + (deltas.size() == 1 ? "a delta." : deltas.size() + " deltas."));
        }
    }

    private static long sum(Collection<Json> deltas, String key) {
        return deltas.stream().mapToLong(delta -> delta.number(key)).sum();
    }
}
