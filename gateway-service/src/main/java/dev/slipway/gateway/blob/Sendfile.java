package dev.slipway.gateway.blob;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.slipway.gateway.settings.GatewaySettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.apache.coyote.http11.AbstractHttp11Protocol;
import org.springframework.boot.tomcat.ConfigurableTomcatWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.stereotype.Component;

/** Tomcat sends files from the thread that watches all connections, so storage that hangs would stop every one. */
@Component
final class Sendfile implements WebServerFactoryCustomizer<ConfigurableTomcatWebServerFactory> {

    /** File systems that need no server to answer. */
    private static final Set<String> LOCAL =
            Set.of("ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "tmpfs", "overlay");

    private final boolean wanted;

    Sendfile(GatewaySettings settings) {
        wanted = requireNonNullElseGet(settings.blobSendfile(), () -> isLocal(settings.blobFolder()));
    }

    /** The folder may not have been made yet. */
    static boolean isLocal(Path folder) {
        Path existing = folder.toAbsolutePath();
        while (Files.notExists(existing)) {
            existing = requireNonNull(existing.getParent());
        }
        try {
            return LOCAL.contains(Files.getFileStore(existing).type());
        } catch (IOException unknown) {
            return false;
        }
    }

    @Override
    public void customize(ConfigurableTomcatWebServerFactory tomcat) {
        tomcat.addConnectorCustomizers(connector -> {
            if (connector.getProtocolHandler() instanceof AbstractHttp11Protocol<?> http) {
                http.setUseSendfile(wanted);
            }
        });
    }
}
