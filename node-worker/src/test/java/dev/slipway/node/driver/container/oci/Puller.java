package dev.slipway.node.driver.container.oci;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.slipway.node.driver.Preparation;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.GenerationId;
import dev.slipway.node.machine.Turns;
import dev.slipway.node.transfer.CachedArtifact;
import dev.slipway.node.transfer.Peers;
import dev.slipway.node.transfer.Requester;
import dev.slipway.node.transfer.TransferConfiguration;
import dev.slipway.node.transfer.Transfers;
import dev.slipway.schemas.plan.PinState;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.status.Progress;
import dev.slipway.schemas.status.Saving;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.wire.AvroBytes;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;

/** As much of a node as pulls images, and what it has reported. */
final class Puller implements Preparation, AutoCloseable {

    final List<Stage> stages = new CopyOnWriteArrayList<>();
    final List<Progress> figures = new CopyOnWriteArrayList<>();
    volatile @Nullable String secret;
    volatile @Nullable String digest;
    volatile List<String> peers = List.of();
    volatile String environment = "shop";
    volatile PinState pinState = PinState.UNCONFIRMED;

    private final AnnotationConfigApplicationContext node = new AnnotationConfigApplicationContext();

    static {
        AvroBytes.trustGeneratedClasses();
    }

    /** @param settings below {@code slipway.node} */
    Puller(Path data, Map<String, String> settings) {
        Map<String, Object> properties =
                new HashMap<>(Map.of("slipway.node.data-dir", data.toString(), "slipway.node-credential", "shared"));
        properties.put("slipway.node.transfer.allowed-hosts", "127.0.0.1,localhost");
        settings.forEach((name, value) -> properties.put("slipway.node." + name, value));
        node.getEnvironment().getPropertySources().addFirst(new MapPropertySource("test", properties));
        node.register(TransferConfiguration.class, Registries.class);
        node.refresh();
    }

    /** Gives the image's ID. */
    String pull(String name, @Nullable String pin) throws StepFailure, IOException, InterruptedException {
        var source = new Source(SourceKind.IMAGE, name, pin, List.of(), "artifact", null, null, pinState, null);
        try (Image image = node.getBean(Registries.class).pull(source, Duration.ofSeconds(20), this)) {
            return image.id();
        }
    }

    StepFailure failureOf(String name) {
        StepFailure failure = catchThrowableOfType(StepFailure.class, () -> pull(name, null));
        assertThat(failure).isNotNull();
        return failure;
    }

    String peerUrl() {
        return node.getBean(Transfers.class).peerUrl();
    }

    @Override
    public CachedArtifact fetch(Source source) {
        throw new AssertionError("an image is fetched piece by piece");
    }

    @Override
    public @Nullable String credential() {
        return secret;
    }

    @Override
    public Peers peers() {
        return new Peers(peers, List.of());
    }

    @Override
    public GenerationId id() {
        return new GenerationId(environment, "web", 0, 1);
    }

    @Override
    public void saves(Saving saving) {}

    @Override
    public Requester requester() {
        return new Requester(environment, secret != null);
    }

    @Override
    public Turns.Turn awaitDownloadTurn(Source source) {
        return awaitDiskTurn();
    }

    @Override
    public void verified(String sha256) {
        digest = sha256;
    }

    @Override
    public Turns.Turn awaitDiskTurn() {
        return new Turns(1).ask("test", this);
    }

    @Override
    public void enter(Stage stage, String message, @Nullable Progress progress) {
        stages.add(stage);
    }

    @Override
    public void progress(Progress progress) {
        figures.add(progress);
    }

    @Override
    public void note(String message) {}

    @Override
    public void close() {
        node.close();
    }
}
