package dev.slipway.orchestrator.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.simulation.Workloads;
import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.CheckKind;
import dev.slipway.schemas.plan.HealthCheck;
import dev.slipway.schemas.plan.Port;
import dev.slipway.schemas.plan.Protocol;
import dev.slipway.schemas.plan.Resources;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.plan.Vm;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.plan.WorkloadType;
import dev.slipway.schemas.wire.AvroBytes;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The values are what the code of 0.1.0 gives. Running instances have them stored, and any other restarts those. */
class ReleasedFingerprintsTest {

    private static final String SHA256 = "ab".repeat(32);

    static {
        AvroBytes.trustGeneratedClasses();
    }

    @Test
    void aProcessKeepsItsFingerprint() {
        assertThat(Workloads.fingerprint(process())).isEqualTo("4e64e412413d8b82565aa95f4bcfe4fa");
    }

    @Test
    void aContainerKeepsItsFingerprint() {
        assertThat(Workloads.fingerprint(container())).isEqualTo("f0034989fb3c9ad2db0721cbadf28821");
    }

    @Test
    void aVmKeepsItsFingerprint() {
        assertThat(Workloads.fingerprint(vm())).isEqualTo("fc5d995145b6431cfe327a6b6945fd84");
    }

    @Test
    void aStackKeepsItsFingerprint() {
        assertThat(Workloads.fingerprint(stack())).isEqualTo("fe187df2c72383761816b11c80542ac9");
    }

    private static Workload process() {
        return workload(WorkloadType.PROCESS, SourceKind.URL, "https://hub.example/shop.tar.gz", "shop.tar.gz", 1)
                .setCommand(List.of("bin/shop", "say \"hi\" \\ bye"))
                .setArgs(List.of("--port", "8080"))
                .setEnv(Map.of("MODE", "live", "GREETING", "gr\u00fc\u00df"))
                .setFiles(Map.of("conf/shop.ini", "a=1\n"))
                .setSecrets(Map.of("PASSWORD", "db-password"))
                .setVolumes(Map.of("data", "data"))
                .setDependsOn(List.of("cache", "db"))
                .setPorts(Map.of(
                        "http",
                        new Port(null, null, Protocol.TCP, null),
                        "admin",
                        new Port(9090, null, Protocol.TCP, null)))
                .setHealth(new HealthCheck(
                        CheckKind.HTTP, "http", "/health", 90_000L, 500L, false, Map.of(), List.of(), null, null, null))
                .setResources(new Resources(1500L, 768L << 20))
                .setStopTimeoutMillis(45_000)
                .build();
    }

    private static Workload container() {
        return workload(WorkloadType.CONTAINER, SourceKind.IMAGE, "registry.example/postgres:16", "artifact", 0)
                .setPorts(Map.of("sql", new Port(15432, 5432, Protocol.TCP, null)))
                .setVolumes(Map.of("pgdata", "/var/lib/postgresql/data"))
                .setHealth(HealthCheck.newBuilder()
                        .setKind(CheckKind.TCP)
                        .setPort("sql")
                        .build())
                .build();
    }

    private static Workload vm() {
        return workload(WorkloadType.VM, SourceKind.URL, "https://hub.example/debian.qcow2", "debian.qcow2", 0)
                .setPorts(Map.of("ssh", new Port(null, 22, Protocol.TCP, null)))
                .setDependsOn(List.of("db"))
                .setResources(new Resources(2000L, 1L << 30))
                .setVm(Vm.newBuilder()
                        .setDiskBytes(10L << 30)
                        .setSshKeys(List.of("ssh-ed25519 AAAA ops"))
                        .setUserData("#cloud-config\n")
                        .build())
                .build();
    }

    private static Workload stack() {
        return workload(WorkloadType.HEAT, SourceKind.BLOB, "sha256:" + SHA256, "net.yaml", 0)
                .setParameters(Map.of("cidr", "10.0.0.0/24"))
                .setSecrets(Map.of("password", "stack-password"))
                .build();
    }

    private static Workload.Builder workload(
            WorkloadType type, SourceKind kind, String location, String fileName, int strip) {
        Source source = Source.newBuilder()
                .setKind(kind)
                .setLocation(location)
                .setSha256(SHA256)
                .setFileName(fileName)
                .build();
        return Workload.newBuilder()
                .setName("shop")
                .setType(type)
                .setArtifact(
                        Artifact.newBuilder().setSource(source).setStrip(strip).build());
    }
}
