package dev.slipway.gateway.delta;

import dev.slipway.delta.Allowance;
import dev.slipway.delta.BoundedFolder;
import dev.slipway.delta.DeltaStore;
import dev.slipway.gateway.blob.Blobs;
import dev.slipway.gateway.settings.GatewaySettings;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** All gateways share the deltas, as they do the blobs, so a node may fetch one from any. */
@Configuration(proxyBeanMethods = false)
class DeltaConfiguration {
    @Bean
    BoundedFolder deltaFolder(GatewaySettings settings) {
        return new BoundedFolder(
                settings.blobFolder().resolve("deltas"), settings.deltaSize().toBytes());
    }

    /** Throws a 507 as an upload would. */
    @Bean
    Allowance.Disk deltaDisk(Blobs blobs) {
        return blobs::requireRoom;
    }

    @Bean
    DeltaStore deltaStore(BoundedFolder folder, Allowance.Disk disk) {
        return new DeltaStore(folder, disk, false);
    }
}
