package dev.slipway.gateway;

import dev.slipway.gateway.settings.GatewaySettings;
import dev.slipway.schemas.folder.PrivateFolders;
import dev.slipway.schemas.topic.ClusterFolder;
import dev.slipway.schemas.topic.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.DependsOn;

/** Closes the gateway's two folders to other users, and ties them to their cluster. */
@Configuration(proxyBeanMethods = false)
class GatewayFolders {

    /** A copy can be made again, so one that remembers no cluster may join any. */
    @Bean
    ClusterFolder dataFolder(GatewaySettings settings) throws IOException {
        return ClusterFolder.open(PrivateFolders.forOwner(settings.dataDir()), List.of());
    }

    /** Comes second, since it may be inside the other. */
    @Bean
    @DependsOn("dataFolder")
    ClusterFolder blobFolder(GatewaySettings settings) throws IOException {
        Path folder = PrivateFolders.forWriters(settings.blobFolder());
        try (Stream<Path> files = Files.list(folder)) {
            boolean holdsBlobs =
                    files.anyMatch(file -> file.getFileName().toString().matches("[0-9a-f]{64}"));
            return ClusterFolder.open(folder, holdsBlobs ? Topics.REQUESTS.allPartitions() : List.of());
        }
    }
}
