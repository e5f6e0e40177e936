package dev.slipway.node.reconcile;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.node.NodeSettings;
import dev.slipway.node.driver.Driver;
import dev.slipway.node.driver.Execution;
import dev.slipway.node.driver.ImageCheck;
import dev.slipway.node.driver.Launch;
import dev.slipway.node.driver.detached.CommandProbe;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.health.Check;
import dev.slipway.node.health.Endpoint;
import dev.slipway.node.health.Finding;
import dev.slipway.node.health.HttpProbe;
import dev.slipway.node.health.Probe;
import dev.slipway.node.health.TcpProbe;
import dev.slipway.node.machine.Ports;
import dev.slipway.schemas.plan.CheckKind;
import dev.slipway.schemas.plan.HealthCheck;
import dev.slipway.schemas.plan.WorkloadType;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes a started service's health check from what its plan, its image and the node's settings say, in that order. */
record Checks(NodeServices node, GenerationState state, Driver driver) {

    private static final Set<CheckKind> WITHOUT_ITS_OWN =
            EnumSet.of(CheckKind.NONE, CheckKind.IMAGE, CheckKind.DISABLED);

    /** After a failure. An image's retries are meant to be its interval apart. */
    private static final Duration RETRY = Duration.ofSeconds(1);

    /** Describes the start that is running. */
    interface Launches {
        Launch current(boolean withSecrets) throws StepFailure, IOException;
    }

    /** Null if it has none. */
    @Nullable
    Check of(Execution service, Launches launches) throws StepFailure, IOException {
        HealthCheck plan = state.definition().getHealth();
        NodeSettings.Checks usual = node.settings().health();
        Optional<ImageCheck> own = imageCheck();
        if (WITHOUT_ITS_OWN.contains(plan.getKind()) && own.isEmpty()) {
            return null;
        }
        List<String> command = own.map(ImageCheck::command).orElse(plan.getCommand());
        Duration interval = millis(plan.getIntervalMillis())
                .or(() -> own.map(ImageCheck::interval))
                .orElse(usual.interval());
        return new Check(
                Deferred.ifNeedBe(() -> probe(plan, command, service, launches)),
                millis(plan.getTimeoutMillis())
                        .or(() -> own.map(ImageCheck::timeout))
                        .orElse(usual.timeout()),
                interval,
                own.isPresent() ? interval : Durations.min(interval, RETRY),
                own.map(ImageCheck::failures).orElse(usual.failures()));
    }

    Duration startTimeout() throws StepFailure, IOException {
        Duration planned = Duration.ofMillis(state.definition().getHealth().getStartTimeoutMillis());
        return imageCheck()
                .map(ImageCheck::startPeriod)
                .filter(period -> period.compareTo(planned) > 0)
                .orElse(planned);
    }

    private Optional<ImageCheck> imageCheck() throws StepFailure, IOException {
        return state.definition().getHealth().getKind() == CheckKind.IMAGE
                ? driver.imageCheck(state.workspace())
                : Optional.empty();
    }

    private Probe probe(HealthCheck plan, List<String> command, Execution service, Launches launches)
            throws StepFailure, IOException {
        return switch (plan.getKind()) {
            case HTTP ->
                new HttpProbe(
                        endpoint(service),
                        plan.getHttps(),
                        requireNonNullElse(plan.getPath(), "/"),
                        headers(launches),
                        ownPorts());
            case TCP -> new TcpProbe(endpoint(service));
            case COMMAND, IMAGE ->
                new CommandProbe(
                        node.launcher(),
                        driver.beside(launches.current(driver.type() != WorkloadType.CONTAINER), command));
            case NONE, DISABLED, UNKNOWN ->
                throw new StepFailure(ErrorCode.START_FAILED, "a kind of check that this node's release does not know");
        };
    }

    private Map<String, String> headers(Launches launches) throws StepFailure, IOException {
        return state.definition().getHealth().getHeaders().isEmpty()
                ? Map.of()
                : driver.variables(launches.current(true)).headers();
    }

    private Endpoint endpoint(Execution service) {
        return service.endpoint(portName(), Ports.endpoint(state.hosts(), port()));
    }

    private Set<Integer> ownPorts() {
        Integer target =
                requireNonNull(state.definition().getPorts().get(portName())).getTarget();
        return Set.copyOf(List.of(port(), requireNonNullElse(target, port())));
    }

    private int port() {
        return requireNonNull(state.entry().getPorts().get(portName()), "the health check names no port");
    }

    private String portName() {
        return requireNonNull(state.definition().getHealth().getPort());
    }

    private static Optional<Duration> millis(@Nullable Long millis) {
        return Optional.ofNullable(millis).map(Duration::ofMillis);
    }

    /** A check that cannot be made, as when a secret's file has gone, fails. That is no reason to stop what runs. */
    private record Deferred(Recipe recipe) implements Probe {

        interface Recipe {
            Probe make() throws StepFailure, IOException;
        }

        static Probe ifNeedBe(Recipe recipe) {
            try {
                return recipe.make();
            } catch (StepFailure | IOException e) {
                return new Deferred(recipe);
            }
        }

        @Override
        public String expectation() {
            return "its check to pass";
        }

        @Override
        public Optional<Finding> ask(Duration timeout) throws IOException, InterruptedException {
            try {
                return recipe.make().ask(timeout);
            } catch (StepFailure e) {
                return Optional.of(new Finding("that it cannot be made: " + e.getMessage()));
            }
        }
    }
}
