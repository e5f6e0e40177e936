package dev.slipway.node.driver.container;

import dev.slipway.node.Fixtures;
import dev.slipway.node.driver.DriverCase;
import dev.slipway.node.driver.container.oci.FakeRegistry;
import dev.slipway.node.driver.container.oci.Registries;
import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.plan.WorkloadType;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;

/** A container driver with a registry, and ways to make workloads of BusyBox. */
abstract class ContainerCase extends DriverCase {

    static final String SERVE =
            "trap exit TERM; echo ready; echo hello > /tmp/index.html; httpd -f -p $PORT_HTTP -h /tmp & wait";

    @AutoClose
    FakeRegistry registry;

    @BeforeEach
    void startRegistry() throws IOException {
        Busybox.require();
        registry = new FakeRegistry();
    }

    @Override
    protected List<Class<?>> beans() {
        return List.of(ContainerDriver.class, Registries.class, PodmanSandboxes.class);
    }

    Workload.Builder script(String script) throws IOException {
        return image(Map.of()).setCommand(List.of("sh", "-c", script));
    }

    Workload.Builder image(Map<String, ?> config) throws IOException {
        return workloadOf(registry, registry.image(config, Busybox.layer()));
    }

    static Workload.Builder workloadOf(FakeRegistry registry, Map<String, Object> manifest) {
        Source source = Source.newBuilder()
                .setKind(SourceKind.IMAGE)
                .setLocation(registry.tag(UUID.randomUUID().toString(), manifest))
                .build();
        return Fixtures.workload()
                .setType(WorkloadType.CONTAINER)
                .setInit(true)
                .setArtifact(new Artifact(source, null, 0, null, null));
    }
}
