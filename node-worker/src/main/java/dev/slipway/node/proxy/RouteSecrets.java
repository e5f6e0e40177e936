package dev.slipway.node.proxy;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.machine.Secrets;
import dev.slipway.node.transfer.Transfers;
import dev.slipway.origin.Fault;
import dev.slipway.schemas.node.Routing;
import dev.slipway.schemas.topic.AssignmentKey;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gets the certificates of a node that speaks Kafka from a gateway. A link brings them with the routes. */
final class RouteSecrets {
    private static final Logger log = LoggerFactory.getLogger(RouteSecrets.class);

    /** All routes wait meanwhile. */
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    private static final Duration BETWEEN_TRIES = Duration.ofSeconds(5);

    private final String node;
    private final Transfers transfers;
    private final Secrets secrets;
    private long nextTry = System.nanoTime();

    RouteSecrets(String node, Transfers transfers, Secrets secrets) {
        this.node = node;
        this.transfers = transfers;
        this.secrets = secrets;
    }

    /** Empty until it has its secrets. */
    Optional<Routing> complete(String environment, Routing wanted, @Nullable Routing before)
            throws InterruptedException {
        if (wanted.getSecretVersions().isEmpty() || wanted.getSealedSecrets() != null) {
            return Optional.of(wanted);
        }
        Optional<String> sealed = before != null && before.getSecretVersions().equals(wanted.getSecretVersions())
                ? Optional.ofNullable(before.getSealedSecrets())
                : ask(environment);
        return sealed.map(
                values -> Routing.newBuilder(wanted).setSealedSecrets(values).build());
    }

    private Optional<String> ask(String environment) throws InterruptedException {
        if (System.nanoTime() - nextTry < 0) {
            return Optional.empty();
        }
        try (var gateway = new SecretHandouts(transfers, secrets, PATIENCE)) {
            return Optional.of(gateway.ask(new AssignmentKey(node, environment, AssignmentKey.ROUTES, 0), 0));
        } catch (StepFailure | Fault | IOException e) {
            log.warn("The routes of {} wait for their certificates: {}", environment, e.getMessage());
            nextTry = System.nanoTime() + BETWEEN_TRIES.toNanos();
            return Optional.empty();
        }
    }
}
