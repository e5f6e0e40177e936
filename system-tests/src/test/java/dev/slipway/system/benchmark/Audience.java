package dev.slipway.system.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Patience;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Holds event streams open, each on a connection of its own, and times the stage events that carry a stamp. */
final class Audience implements AutoCloseable {

    private static final Pattern STAMP = Pattern.compile("sent at (-?\\d+)");

    /** Its one thread reads all streams. */
    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .executor(Runnable::run)
            .build();

    private final String token;
    private final Queue<Flow.Subscription> subscriptions = new ConcurrentLinkedQueue<>();
    private final Queue<Double> delays = new ConcurrentLinkedQueue<>();
    private final AtomicInteger arrivals = new AtomicInteger();
    private final AtomicInteger listening = new AtomicInteger();

    Audience(String token) {
        this.token = token;
    }

    /** A message for an event that is about to be sent. */
    static String stamp() {
        return "sent at " + System.nanoTime();
    }

    /** Returns once the gateway has answered. */
    void watch(Deployment deployment) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(deployment.api().url() + deployment.path() + "/events"))
                .header("Authorization", "Bearer " + token)
                .header("Accept", "text/event-stream")
                .build();
        var status = new CompletableFuture<Integer>();
        var unused = http.sendAsync(request, answer -> {
                    status.complete(answer.statusCode());
                    return HttpResponse.BodySubscribers.fromLineSubscriber(new Watcher());
                })
                .whenComplete((answer, failure) ->
                        status.completeExceptionally(new IllegalStateException("It ended", failure)));
        assertThat(status).succeedsWithin(Patience.LIMIT).isEqualTo(200);
    }

    /** How many streams are open. */
    int size() {
        return listening.get();
    }

    /** How many stamped events have arrived, on all streams together, since {@link #takeDelays}. */
    int arrivals() {
        return arrivals.get();
    }

    /** In milliseconds. Call it only while no event is on its way. */
    Samples takeDelays() {
        Samples taken = Samples.of(delays);
        delays.clear();
        arrivals.set(0);
        return taken;
    }

    @Override
    public void close() {
        subscriptions.forEach(Flow.Subscription::cancel);
    }

    private final class Watcher implements Flow.Subscriber<String> {
        private boolean inStageEvent;

        @Override
        public void onSubscribe(Flow.Subscription subscription) {
            subscriptions.add(subscription);
            listening.incrementAndGet();
            subscription.request(Long.MAX_VALUE);
        }

        @Override
        public void onNext(String line) {
            if (line.startsWith("event:")) {
                inStageEvent = line.equals("event: stage");
            } else if (inStageEvent) {
                Matcher stamp = STAMP.matcher(line);
                if (stamp.find()) {
                    delays.add((System.nanoTime() - Long.parseLong(stamp.group(1))) / 1e6);
                    arrivals.incrementAndGet();
                }
            }
        }

        @Override
        public void onError(Throwable failure) {
            listening.decrementAndGet();
        }

        @Override
        public void onComplete() {
            listening.decrementAndGet();
        }
    }
}
