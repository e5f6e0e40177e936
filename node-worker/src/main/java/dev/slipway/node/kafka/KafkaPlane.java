package dev.slipway.node.kafka;

import dev.slipway.node.control.AssignmentListener;
import dev.slipway.node.control.ControlPlane;
import dev.slipway.schemas.topic.Topic;
import dev.slipway.trust.tunnel.Pipe;
import dev.slipway.trust.tunnel.WebSockets;
import java.io.IOException;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.apache.avro.specific.SpecificRecord;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;
import org.springframework.util.function.SingletonSupplier;

@Component
final class KafkaPlane implements ControlPlane {

    private static final Duration USAGE_INTERVAL = Duration.ofSeconds(15);

    private final AssignmentReader reader;
    private final BinderPublisher publisher;
    private final String gatewayUrl;
    private final String credential;
    private final SingletonSupplier<WebSockets> sockets = SingletonSupplier.of(() -> new WebSockets(null, null, null));

    KafkaPlane(
            AssignmentReader reader,
            BinderPublisher publisher,
            @Value("${slipway.node.gateway-url:}") String gatewayUrl,
            @Value("${slipway.node-credential:}") String credential) {
        this.reader = reader;
        this.publisher = publisher;
        this.gatewayUrl = gatewayUrl.strip().replaceFirst("/+$", "");
        this.credential = credential.strip();
    }

    @Override
    public void follow(AssignmentListener listener) throws InterruptedException {
        reader.follow(listener);
    }

    @Override
    public OptionalLong lag() {
        return OptionalLong.of(reader.lag());
    }

    @Override
    public Pipe openTunnel(String ticket) throws IOException, InterruptedException {
        if (gatewayUrl.isEmpty()) {
            throw new IOException("slipway.node.gateway-url is not set");
        }
        return sockets.obtain().open(gatewayUrl + TUNNELS + ticket, "Bearer " + credential);
    }

    /** Such a node hears nothing but its assignments, and is never on a metered line. */
    @Override
    public Duration awaitUsageWanted() {
        return USAGE_INTERVAL;
    }

    @Override
    public <T extends SpecificRecord> CompletableFuture<Void> send(Topic<T> topic, String key, T value)
            throws InterruptedException {
        return publisher.send(topic, key, value);
    }
}
