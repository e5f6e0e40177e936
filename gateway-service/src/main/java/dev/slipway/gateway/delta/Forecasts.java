package dev.slipway.gateway.delta;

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
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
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
    private static final int MOST_WAITING = 100;

    /** @param bytes null while the delta is still being made */
    @Schema(name = "DeltaForecast")
    public record Forecast(
            String workload, @Nullable Long bytes, @Nullable Long wholeBytes) {}

    private record Update(String workload, Piece base, Piece target) {}

    private final Environments environments;
    private final NodeKeys linked;
    private final Originals originals;
    private final Deltas deltas;

    /** What is dropped here is made when a node asks. */
    private final ExecutorService thread = new ThreadPoolExecutor(
            0,
            1,
            1,
            TimeUnit.MINUTES,
            new ArrayBlockingQueue<>(MOST_WAITING),
            new CustomizableThreadFactory("gateway-forecasts-"),
            new ThreadPoolExecutor.DiscardPolicy());

    Forecasts(Environments environments, NodeKeys linked, Originals originals, Deltas deltas) {
        this.environments = environments;
        this.linked = linked;
        this.originals = originals;
        this.deltas = deltas;
    }

    @Override
    public void accepted(Request request) {
        thread.execute(() -> {
            try {
                var unused = of(request);
            } catch (RuntimeException e) {
                log.debug("The deltas of {} are left until a node asks", request.getId(), e);
            }
        });
    }

    /** An update for which there is no delta is left out. */
    public CompletableFuture<List<Forecast>> of(Request request) {
        List<CompletableFuture<Optional<Forecast>>> all = updatesIn(request)
                .map(update -> deltas.ask(update.target, List.of(update.base), List.of(), LONGEST_WAIT)
                        .thenApply(offer -> Optional.of(new Forecast(
                                update.workload,
                                offer.map(Offer::bytes).orElse(null),
                                offer.map(Offer::wholeBytes).orElse(null))))
                        .exceptionally(none -> Optional.empty()))
                .toList();
        return CompletableFuture.allOf(all.toArray(CompletableFuture<?>[]::new))
                .thenApply(done ->
                        all.stream().flatMap(each -> each.join().stream()).toList());
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }

    private Stream<Update> updatesIn(Request request) {
        String environment = request.getEnvironment();
        List<InstanceStatus> instances = environments
                .find(environment)
                .map(view -> view.getStatus().getInstances())
                .orElse(List.of());
        Set<String> far = instances.stream()
                .filter(instance -> instance.getDelta() != null || isLinked(instance.getNode()))
                .map(InstanceStatus::getWorkload)
                .collect(Collectors.toSet());
        return instances.isEmpty()
                ? Stream.empty()
                : environments.deployed(environment).stream()
                        .filter(workload -> far.contains(workload.getName()) || isLinked(workload.getNode()))
                        .flatMap(workload -> updateOf(workload, request).stream());
    }

    private boolean isLinked(@Nullable String node) {
        return node != null && linked.validOf(node).isPresent();
    }

    /** A hub is read only once a node has shown, by asking, that it needs the gateway to. The copy of the base tells that.
     * The orchestrator has yet to accept the request, so no host is asked that was not asked before. */
    private Optional<Update> updateOf(Workload deployed, Request request) {
        String environment = request.getEnvironment();
        return Optional.ofNullable(deployed.getArtifact())
                .flatMap(artifact -> Piece.whole(environment, artifact))
                .filter(base -> base.kind() != Piece.Kind.IMAGE
                        && originals
                                .find(base)
                                .filter(known -> known.file().toFile().length() >= Offer.SMALLEST_FILE)
                                .isPresent())
                .flatMap(base -> wantedBy(request, deployed, base.artifact())
                        .map(Forecasts::unconfirmed)
                        .flatMap(artifact -> Piece.whole(environment, artifact))
                        .filter(target -> !target.id().equals(base.id())
                                && (target.kind() == Piece.Kind.BLOB || target.isBeside(base)))
                        .map(target -> new Update(deployed.getName(), base, target)));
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
