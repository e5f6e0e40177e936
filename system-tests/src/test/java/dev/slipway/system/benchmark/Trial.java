package dev.slipway.system.benchmark;

import static dev.slipway.system.harness.Builds.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Builds;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.HubFile;
import dev.slipway.system.harness.Patience;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Puts one contender through all the work. It knows nothing of which one that is. */
final class Trial {

    private static final int RUNS = Integer.getInteger("benchmark.runs", 21);
    static final int REQUESTS = Integer.getInteger("benchmark.requests", 5000);
    private static final boolean DOWNLOADS = Boolean.parseBoolean(System.getProperty("benchmark.downloads", "true"));
    private static final int COLD_REQUESTS = 500;
    private static final int CLIENTS = 8;
    private static final int WARM_UPS = 10;
    private static final int FILE_SIZE = 32 * MIB;
    private static final Duration SETTLING = Duration.ofSeconds(5);

    private final Contender contender;
    private final Map<Work, Double> results = new EnumMap<>(Work.class);

    private Trial(Contender contender) {
        this.contender = contender;
    }

    /** @param launched {@link System#nanoTime} from before the contender was made */
    static Map<Work, Double> of(Contender contender, long launched) throws InterruptedException {
        var trial = new Trial(contender);
        trial.results.put(Work.START, (System.nanoTime() - launched) / 1e9);
        trial.results.put(Work.IDLE_MEMORY, trial.settledMegabytes());
        trial.submitOneByOne(Work.SUBMIT_TO_RUNNING, "single");
        trial.burst(Work.BURST, Work.BUSY_MEMORY, "burst");
        System.out.printf("The cold work ended %.0f s after the launch%n", (System.nanoTime() - launched) / 1e9);
        trial.accept();
        trial.submitOneByOne(Work.WARM_SUBMIT_TO_RUNNING, "warm-single");
        trial.burst(Work.WARM_BURST, Work.WARM_BUSY_MEMORY, "warm-burst");
        if (DOWNLOADS) {
            trial.download(Work.SLOW_HUB, Long.MAX_VALUE);
            trial.download(Work.CUT, FILE_SIZE * 6L / 10);
        }
        return trial.results;
    }

    /** Asks again for what already runs. Each request is validated, stored and scheduled, and starts no process. */
    private void accept() {
        List<String> names = names("warm", WARM_UPS);
        names.forEach(name -> contender.submit(name, null).run());
        IntConsumer again = run -> contender.submit(names.get(run % names.size()), null);
        results.put(Work.ACCEPT_MEDIAN, Samples.time(COLD_REQUESTS, again).median());
        Samples warm = Samples.timeWarm(REQUESTS, again);
        results.put(Work.WARM_ACCEPT_MEDIAN, warm.median());
        results.put(Work.WARM_ACCEPT_P99, warm.percentile(99));
        removeAll(names);
    }

    /** Random pauses keep the requests out of step with whatever a platform does at intervals. */
    private void submitOneByOne(Work work, String prefix) throws InterruptedException {
        var random = new Random(1);
        List<String> names = names(prefix, RUNS);
        List<Double> millis = new ArrayList<>();
        for (String name : names) {
            Thread.sleep(random.nextInt(1000));
            millis.add(Samples.millis(() -> contender.submit(name, null).run()));
        }
        results.put(work, Samples.of(millis).median());
        removeAll(names);
    }

    private void burst(Work work, Work memory, String prefix) throws InterruptedException {
        List<String> names = names(prefix, Work.BURST_SIZE);
        var waits = new Runnable[names.size()];
        double millis = Samples.millis(() -> {
            Clients.run(CLIENTS, waits.length, job -> waits[job] = contender.submit(names.get(job), null));
            Clients.run(CLIENTS, waits.length, job -> waits[job].run());
        });
        results.put(work, millis / 1000);
        results.put(memory, settledMegabytes());
        removeAll(names);
    }

    private void download(Work work, long cutAfter) {
        try (var hub = new Hub()) {
            HubFile file =
                    hub.serve(Builds.zip("far", FILE_SIZE)).throttledTo(MIB).cutAfter(cutAfter);
            String name = cutAfter < file.size() ? "cut" : "slow";
            results.put(work, Samples.millis(() -> contender.submit(name, file).run()) / 1000);
            assertThat(file.cuts()).isEqualTo(cutAfter < file.size() ? 1 : 0);
            removeAll(List.of(name));
        }
    }

    /** First checks, by the system's account, that what was reported as running does run. */
    private void removeAll(List<String> names) {
        assertThat(contender.process().descendants().filter(Trial::isWorkload)).hasSameSizeAs(names);
        names.forEach(contender::remove);
        Patience.await("nothing is left of the workloads")
                .until(() -> contender.process().descendants().findAny().isEmpty());
    }

    /** The proportional set size of the main process and all its helpers, so that shared pages count once. */
    private double settledMegabytes() throws InterruptedException {
        Thread.sleep(SETTLING.toMillis());
        return Stream.concat(Stream.of(contender.process()), contender.process().descendants())
                        .filter(process -> !isWorkload(process))
                        .mapToLong(Trial::proportionalBytes)
                        .sum()
                / 1e6;
    }

    private static long proportionalBytes(ProcessHandle process) {
        try {
            return Files.readAllLines(Path.of("/proc/" + process.pid() + "/smaps_rollup")).stream()
                    .filter(line -> line.startsWith("Pss:"))
                    .mapToLong(line -> 1024 * Long.parseLong(line.replaceAll("\\D", "")))
                    .sum();
        } catch (IOException e) {
            assertThat(process.isAlive())
                    .as("%s has ended, or else %s", process, e)
                    .isFalse();
            return 0;
        }
    }

    private static boolean isWorkload(ProcessHandle process) {
        return process.info().command().orElse("").endsWith(Contender.PROGRAM);
    }

    private static List<String> names(String prefix, int count) {
        return IntStream.range(0, count)
                .mapToObj(number -> prefix + "-" + number)
                .toList();
    }
}
