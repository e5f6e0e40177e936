package dev.slipway.standalone;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.gateway.settings.GatewaySettings;
import dev.slipway.gateway.settings.JoinSettings;
import dev.slipway.node.NodeSettings;
import dev.slipway.standalone.backup.Folders;
import dev.slipway.standalone.backup.OrchestratorPause;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.kafka.config.StreamsBuilderFactoryBean;

/** What {@code up} does so that another process can back it up. Each of its services has this as a listener. */
final class BackupSupport implements ApplicationListener<ApplicationReadyEvent> {

    private final List<ApplicationContext> services = new CopyOnWriteArrayList<>();

    @Override
    public void onApplicationEvent(ApplicationReadyEvent ready) {
        services.add(ready.getApplicationContext());
    }

    /** For when all services have started. */
    AutoCloseable start(Path dataFolder) throws IOException {
        Path blobs = bean(GatewaySettings.class).blobFolder().toAbsolutePath();
        NodeSettings node = bean(NodeSettings.class);
        new Folders(
                        blobs,
                        requireNonNullElse(bean(JoinSettings.class).keysDir(), blobs.resolve("keys"))
                                .toAbsolutePath(),
                        node.secretsFolder().toAbsolutePath(),
                        node.dataFolder().resolve("volumes"))
                .noteIn(dataFolder);
        StreamsBuilderFactoryBean streams = bean(StreamsBuilderFactoryBean.class);
        return new OrchestratorPause(dataFolder, () -> Optional.ofNullable(streams.getKafkaStreams()));
    }

    private <T> T bean(Class<T> type) {
        return services.stream()
                .flatMap(service -> service.getBeansOfType(type, false, false).values().stream())
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("no service has a " + type.getSimpleName()));
    }
}
