package dev.slipway.system.benchmark;

import java.util.Arrays;
import java.util.Collection;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Repeated measurements of one thing. */
final class Samples {

    private final double[] sorted;

    private Samples(double[] values) {
        sorted = values;
        Arrays.sort(sorted);
    }

    static Samples of(Collection<? extends Number> values) {
        return new Samples(values.stream().mapToDouble(Number::doubleValue).toArray());
    }

    /** The milliseconds that each of these runs takes, one after the other. The work is given the run's number. */
    static Samples time(int runs, IntConsumer work) {
        return new Samples(IntStream.range(0, runs)
                .mapToDouble(run -> millis(() -> work.accept(run)))
                .toArray());
    }

    /** The same, after as many runs that do not count. */
    static Samples timeWarm(int runs, IntConsumer work) {
        time(runs, work);
        return time(runs, work);
    }

    static double millis(Runnable work) {
        long began = System.nanoTime();
        work.run();
        return (System.nanoTime() - began) / 1e6;
    }

    double median() {
        return percentile(50);
    }

    /** By nearest rank. */
    double percentile(int percent) {
        return sorted[(sorted.length * percent + 99) / 100 - 1];
    }
}
