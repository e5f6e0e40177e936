package dev.slipway.cli.compose;

import dev.slipway.cli.api.CommandFailedException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** What an import has to say, each with its line. */
final class Remarks {

    private record Remark(Tree.Place place, String message) {}

    private final List<Remark> all = new ArrayList<>();

    void add(Tree.Place place, String message) {
        all.add(new Remark(place, message));
    }

    static CommandFailedException fault(Tree.Place place, String message) {
        return new CommandFailedException(place + ": " + message);
    }

    List<String> lines() {
        return all.stream()
                .sorted(Comparator.comparing((Remark remark) -> remark.place.file())
                        .thenComparingInt(remark -> remark.place.line()))
                .map(remark -> (remark.place + ": " + remark.message).replaceAll("[\\p{C}\\p{Zl}\\p{Zp}]", "?"))
                .distinct()
                .toList();
    }
}
