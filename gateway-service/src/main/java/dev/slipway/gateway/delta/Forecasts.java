package dev.slipway.gateway.delta;

import dev.slipway.delta.DeltaStore;
import dev.slipway.delta.Offer;
import dev.slipway.gateway.request.Requests;
import dev.slipway.gateway.view.Environments;
import dev.slipway.gateway.view.NodeKeys;
import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.PinState;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.request.Announcement;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.status.InstanceStatus;
import io.swagger.v3.oas.annotations.media.Schema;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Component;

/** Has the deltas of a request made before a node asks, and tells a dry run what they save. Only workloads on far nodes get one. */
@Component
public final class Forecasts implements Requests.Listener, AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(Forecasts.class);
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(12);
    private static final int AT_ONCE = 4;
    private static final int MOST_WAITING = 100;

    /** @param bytes null while the delta is still being made */
    @Schema(name = "DeltaForecast")
    public record Forecast(
            String workload, @Nullable Long bytes, @Nullable Long wholeBytes) {}

    private record Update(String workload, Piece base, Artifact wanted) {}

    private final Environments environments;
    private final NodeKeys linked;
    private final Originals originals;
    private final Changes changes;
    private final Deltas deltas;

    /** Hubs are asked here. What is dropped is made when a node asks. */
    private final ThreadPoolExecutor threads = new ThreadPoolExecutor(
            AT_ONCE,
            AT_ONCE,
            1,
            TimeUnit.MINUTES,
            new ArrayBlockingQueue<>(MOST_WAITING),
            new CustomizableThreadFactory("gateway-forecasts-"),
            new ThreadPoolExecutor.DiscardPolicy());

    Forecasts(Environments environments, NodeKeys linked, Originals originals, Changes changes, Deltas deltas) {
        this.changes = changes;
        this.environments = environments;
        this.linked = linked;
        this.originals = originals;
        this.deltas = deltas;
        threads.allowCoreThreadTimeOut(true);
    }

    @Override
    public void accepted(Request request) {
        threads.execute(() -> {
            try {
                var unused = of(request);
            } catch (RuntimeException e) {
                log.debug("The deltas of {} are left until a node asks", request.getId(), e);
            }
        });
    }

    /** An update for which there is no delta is left out. */
    public CompletableFuture<List<Forecast>> of(Request request) {
        return allOf(updatesIn(request).map(this::foresee).toList());
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }

    private CompletableFuture<Optional<Forecast>> foresee(Update update) {
        return CompletableFuture.supplyAsync(() -> changesIn(update), threads)
                .thenCompose(found -> allOf(found.stream().map(this::make).toList()))
                .thenApply(offers -> offers.isEmpty()
                        ? Optional.<Forecast>empty()
                        : Optional.of(new Forecast(
                                update.workload,
                                offers.stream().mapToLong(Offer::bytes).sum(),
                                offers.stream().mapToLong(Offer::wholeBytes).sum())))
                .completeOnTimeout(
                        Optional.of(new Forecast(update.workload, null, null)),
                        LONGEST_WAIT.toMillis(),
                        TimeUnit.MILLISECONDS);
    }

    private List<Changes.Change> changesIn(Update update) {
        try {
            return changes.between(update.base, update.wanted);
        } catch (IOException | RuntimeException e) {
            log.debug("The deltas of {} are left until a node asks", update.workload, e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return List.of();
    }

    /** Its own wait is the longer, so that one that is still being made is not taken for none. */
    private CompletableFuture<Optional<Offer>> make(Changes.Change change) {
        return deltas.ask(
                        change.target(),
                        List.of(change.base()),
                        List.of(change.base().id()),
                        LONGEST_WAIT.multipliedBy(2))
                .thenApply(offer -> offer.filter(made -> !made.needsNoDelta()))
                .exceptionally(none -> Optional.empty());
    }

    private static <T> CompletableFuture<List<T>> allOf(List<CompletableFuture<Optional<T>>> all) {
        return CompletableFuture.allOf(all.toArray(CompletableFuture<?>[]::new))
                .thenApply(done ->
                        all.stream().flatMap(each -> each.join().stream()).toList());
    }

    private Stream<Update> updatesIn(Request request) {
        String environment = request.getEnvironment();
        List<InstanceStatus> instances = environments
                .find(environment)
                .map(view -> view.getStatus().getInstances())
                .orElse(List.of());
        Set<String> linkedOnes = workloadsOf(instances, instance -> isLinked(instance.getNode()));
        Set<String> withDeltas = workloadsOf(instances, instance -> instance.getDelta() != null);
        return instances.isEmpty()
                ? Stream.empty()
                : environments.deployed(environment).stream()
                        .filter(workload -> withDeltas.contains(workload.getName())
                                || linkedOnes.contains(workload.getName())
                                || isLinked(workload.getNode()))
                        .flatMap(workload ->
                                updateOf(workload, request, withDeltas.contains(workload.getName())).stream());
    }

    private static Set<String> workloadsOf(List<InstanceStatus> instances, Predicate<InstanceStatus> which) {
        return instances.stream().filter(which).map(InstanceStatus::getWorkload).collect(Collectors.toSet());
    }

    private boolean isLinked(@Nullable String node) {
        return node != null && linked.validOf(node).isPresent();
    }

    private Optional<Update> updateOf(Workload deployed, Request request, boolean hasHadADelta) {
        return Optional.ofNullable(deployed.getArtifact())
                .flatMap(artifact -> Piece.whole(request.getEnvironment(), artifact))
                .filter(base -> isNeeded(base, hasHadADelta))
                .flatMap(base -> wantedBy(request, deployed, base.artifact())
                        .map(wanted -> new Update(deployed.getName(), base, unconfirmed(wanted))));
    }

    /** A hub is read only once a node has shown, by asking, that it needs the gateway to. The copy of the base tells that, but a node asks for no manifest. */
    private boolean isNeeded(Piece base, boolean hasHadADelta) {
        Optional<DeltaStore.Known> copy = originals.find(base);
        return base.kind() == Piece.Kind.IMAGE
                ? hasHadADelta || copy.isPresent()
                : copy.filter(known -> known.file().toFile().length() >= Offer.SMALLEST_FILE)
                        .isPresent();
    }

    private Optional<Artifact> wantedBy(Request request, Workload deployed, Artifact present) {
        Announcement news = request.getAnnouncement();
        if (news != null) {
            return Optional.of(present)
                    .filter(artifact -> news.getName().equals(artifact.getFollow()))
                    .map(artifact -> Artifact.newBuilder(artifact)
                            .setSource(news.getSource())
                            .build());
        }
        return Optional.ofNullable(request.getPlan()).or(() -> environments.planOf(request)).stream()
                .flatMap(plan -> plan.getWorkloads().stream())
                .filter(workload -> workload.getName().equals(deployed.getName()))
                .findFirst()
                .map(Workload::getArtifact);
    }

    /** Whatever a request says of its pins is its sender's word. */
    private static Artifact unconfirmed(Artifact artifact) {
        return Artifact.newBuilder(artifact)
                .setSource(Source.newBuilder(artifact.getSource())
                        .setPinState(PinState.UNCONFIRMED)
                        .build())
                .build();
    }
}
