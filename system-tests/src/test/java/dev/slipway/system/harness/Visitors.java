package dev.slipway.system.harness;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Constant load on one URL, with POSTs, which nobody may send twice. It remembers each kind of answer. */
public final class Visitors implements AutoCloseable {
    private final Map<String, Long> answers = new ConcurrentHashMap<>();
    private final ScheduledExecutorService threads = Executors.newScheduledThreadPool(3);

    public Visitors(String url) {
        var site = new Api(url);
        for (String path : List.of("/", "/", "/slow")) {
            threads.scheduleWithFixedDelay(
                    () -> answers.merge(ask(site, path), 1L, Long::sum), 0, 30, TimeUnit.MILLISECONDS);
        }
    }

    /** The releases that have answered since the last call, and whatever else came instead. It first waits for some more. */
    public Set<String> haveSeen() {
        long soFar = count();
        Patience.await("more requests are answered").until(() -> count() > soFar + 12);
        Set<String> seen = new TreeSet<>(answers.keySet());
        seen.forEach(answers::remove);
        return seen;
    }

    public void awaitOne(String release) {
        Patience.await(release + " answers").until(() -> answers.containsKey(release));
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }

    private long count() {
        return answers.values().stream().mapToLong(Long::longValue).sum();
    }

    private static String ask(Api site, String path) {
        try {
            Reply reply = site.post(path, "an order");
            return reply.text()
                    .lines()
                    .filter(line -> line.startsWith("release="))
                    .map(line -> line.substring("release=".length()))
                    .findFirst()
                    .orElse("status " + reply.status());
        } catch (RuntimeException e) {
            return e.toString();
        }
    }
}
