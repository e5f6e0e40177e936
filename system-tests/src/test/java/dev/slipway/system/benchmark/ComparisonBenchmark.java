package dev.slipway.system.benchmark;

import static dev.slipway.system.benchmark.MarkdownTable.figure;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Patience;
import dev.slipway.system.harness.Program;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.awaitility.core.ConditionTimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Runs Slipway and Nomad in turn on the same work. It fails if a deployment does, and never because of a time. */
@Timeout(value = 30, unit = TimeUnit.MINUTES)
class ComparisonBenchmark {

    private static final String ONLY = System.getProperty("benchmark.only", "");
    private static final int NOMAD_STARTS = 6;
    private static final Duration QUICK_START = Duration.ofSeconds(5);
    private static final Path CHART = Path.of("target", "performance.svg").toAbsolutePath();

    @Test
    void theSameWorkOnBoth() throws Exception {
        assertThat(ONLY).as("benchmark.only").isIn("", "slipway", "nomad");
        if (ONLY.isEmpty()) {
            NomadContender.requireIsolation();
            Files.writeString(CHART, RatioChart.svg(compare(slipway(), nomad())));
            System.out.println("The chart is " + CHART);
        } else {
            var table = new MarkdownTable("Work", ONLY);
            (ONLY.equals("nomad") ? nomad() : slipway())
                    .forEach((work, value) -> table.row(work.title(), work.show(value)));
            table.print();
        }
    }

    private static Map<Work, Double> slipway() throws Exception {
        SlipwayContender.install();
        long launched = System.nanoTime();
        try (var slipway = new SlipwayContender()) {
            Map<Work, Double> results = Trial.of(slipway, launched);
            printFloors(Floors.produce(slipway.platform()), Floors.processStart());
            return results;
        }
    }

    /** About half of Nomad's first starts wait 20 s or more for its keyring. Those are not held against it. */
    private static Map<Work, Double> nomad() throws Exception {
        for (int attempt = 1; ; attempt++) {
            Path folder = Program.newFolder("nomad");
            long launched = System.nanoTime();
            NomadContender nomad;
            try {
                nomad = new NomadContender(folder, attempt < NOMAD_STARTS ? QUICK_START : Patience.LIMIT);
            } catch (ConditionTimeoutException slow) {
                if (attempt == NOMAD_STARTS) {
                    throw slow;
                }
                continue;
            }
            try (nomad) {
                System.out.println("Nomad " + nomad.version() + " was ready at start number " + attempt);
                return Trial.of(nomad, launched);
            }
        }
    }

    private static Map<Work, Double> compare(Map<Work, Double> ours, Map<Work, Double> theirs) {
        Map<Work, Double> ratios = new EnumMap<>(Work.class);
        var table = new MarkdownTable("Work", "Nomad", "Slipway", "Nomad ÷ Slipway");
        theirs.forEach((work, value) -> {
            ratios.put(work, value / ours.get(work));
            table.row(work.title(), work.show(value), work.show(ours.get(work)), figure(ratios.get(work)));
        });
        table.print();
        return ratios;
    }

    private static void printFloors(Samples produce, Samples start) {
        new MarkdownTable("Floor", "Median", "p99")
                .row(
                        "A bare produce to the same broker, flushed to disk",
                        figure(produce.median(), "ms"),
                        figure(produce.percentile(99), "ms"))
                .row("A bare start of `sleep`", figure(start.median(), "ms"), figure(start.percentile(99), "ms"))
                .print();
    }
}
