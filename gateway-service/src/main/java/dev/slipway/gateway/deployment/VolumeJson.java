package dev.slipway.gateway.deployment;

import dev.slipway.schemas.status.VolumeState;
import dev.slipway.schemas.status.VolumeStatus;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

@Schema(name = "Volume", description = "A volume, a VM's disks (_disk) or a Heat stack (_stack)")
public record VolumeJson(
        String workload,
        int replica,
        String name,
        String node,
        VolumeState state,
        @Nullable Long bytes,

        @Schema(description = "The part of bytes that is a VM's former and failed disks")
        long setAsideBytes) {

    public static List<VolumeJson> of(List<VolumeStatus> volumes) {
        return volumes.stream()
                .map(volume -> new VolumeJson(
                        volume.getWorkload(),
                        volume.getReplica(),
                        volume.getName(),
                        volume.getNode(),
                        volume.getState(),
                        volume.getBytes(),
                        volume.getSetAsideBytes()))
                .toList();
    }
}
