package dev.slipway.standalone;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.LivenessState;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * One service in a process of its own, under a supervisor. It stops in order on a signal, also while it is still waiting
 * for Kafka. If it cannot start or cannot go on, the process ends with one sentence, so that it is started again.
 */
final class LoneService {

    private static final Logger log = LoggerFactory.getLogger(LoneService.class);

    /** A broken service may be unable to stop, and must end all the same. */
    private static final Duration STOP_WHEN_BROKEN = Duration.ofSeconds(20);

    private final String name;
    private final Thread starter;
    private final CompletableFuture<Optional<ConfigurableApplicationContext>> started = new CompletableFuture<>();
    private final CompletableFuture<Throwable> failure = new CompletableFuture<>();
    private volatile boolean signalled;

    private LoneService(String name, SpringApplicationBuilder service, Settings settings) {
        this.name = name;
        service.registerShutdownHook(false)
                // The sentence replaces Spring's stack trace.
                .properties("logging.level." + SpringApplication.class.getName() + "=off")
                .listeners(event -> causeIfBroken(event).ifPresent(this::fail));
        starter = new Thread(() -> start(service, settings), name);
    }

    /** Ends only by throwing. */
    static void run(String name, SpringApplicationBuilder service, Settings settings) {
        new LoneService(name, service, settings).run();
    }

    /** What broke a service, if that is what the event says. */
    static Optional<Throwable> causeIfBroken(ApplicationEvent event) {
        if (event instanceof AvailabilityChangeEvent<?> change && change.getState() == LivenessState.BROKEN) {
            return Optional.of(
                    change.getSource() instanceof Throwable thrown
                            ? thrown
                            : new IllegalStateException("it cannot recover"));
        }
        return Optional.empty();
    }

    private void run() {
        Runtime.getRuntime().addShutdownHook(new Thread(this::stopOnSignal, "stop"));
        starter.start();
        Throwable cause = failure.join();
        log.debug("The {} cannot run", name, cause);
        CompletableFuture.runAsync(this::stop, task -> new Thread(task, "stop").start())
                .orTimeout(STOP_WHEN_BROKEN.toSeconds(), TimeUnit.SECONDS)
                .exceptionally(fault -> {
                    log.warn("The {} did not stop cleanly: {}", name, fault.toString());
                    return null;
                })
                .join();
        throw new CannotRunException("The %s cannot run: %s.".formatted(name, CannotRunException.reason(cause)), cause);
    }

    private void start(SpringApplicationBuilder service, Settings settings) {
        try {
            started.complete(Optional.of(service.run(settings.asArguments())));
        } catch (Throwable e) {
            fail(e);
            started.complete(Optional.empty());
        }
    }

    private void fail(Throwable cause) {
        if (!signalled) {
            failure.complete(cause);
        }
    }

    private void stopOnSignal() {
        signalled = true;
        if (!failure.isDone()) {
            log.info("Stopping the {}", name);
            stop();
            log.info("The {} has stopped", name);
        }
    }

    private void stop() {
        // Spring cannot close a context that is being made, and an orchestrator's waits for Kafka.
        starter.interrupt();
        started.join().ifPresent(ConfigurableApplicationContext::close);
    }
}
