package dev.slipway.system.benchmark;

import static dev.slipway.system.harness.Patience.await;

import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.LongWire;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Registry;
import dev.slipway.system.harness.Worker;
import dev.slipway.system.harness.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Counts the bytes that an update costs a linked node, which has a small heap. It is held to 512 KiB a second, and so asks for deltas. Bundles
 * bring it the earlier releases.
 */
final class FarSite implements AutoCloseable {
    private final int port = Program.freePort();
    private final Path folder = Program.newFolder("far-site");
    private final Hub hub = new Hub();
    private final Platform platform = Platform.start("deltas", "--expose", "127.0.0.1:" + port);
    private final LongWire wire = new LongWire(port, Duration.ZERO);
    private final Worker far = platform.linkThrough(
            "https://127.0.0.1:" + wire.port(),
            Map.of("SLIPWAY_JAVA_OPTS", "-Xmx64m -Dslipway.node.transfer.rate=512KB", "SLIPWAY_CACHE", ""));

    FarSite() throws IOException {}

    @Override
    public void close() throws IOException {
        far.close();
        wire.close();
        platform.close();
        hub.close();
    }

    long upload(Releases.Pair pair) throws Exception {
        Environment shop = platform.newEnvironment(hub);
        Workload before = job(Map.of("path", pair.before().toString()));
        platform.cli("deploy", plan(shop, before)).succeeded();
        load(bundle(shop, 1));
        platform.cli("deploy", plan(shop, before.on(far))).succeeded();
        Path update = plan(shop, job(Map.of("path", pair.after().toString())).on(far));
        await("the delta is made")
                .until(() -> !platform.cli("deploy", update, "--dry-run")
                        .succeeded()
                        .output()
                        .contains("still being made"));
        long carried = wire.carried();
        platform.cli("deploy", update).succeeded();
        long bytes = wire.carried() - carried;
        shop.accepted(shop.api().delete(shop.path() + "?purge=true")).succeeds();
        return bytes;
    }

    /** Two bundles have the gateway fetch both images first, so that all that the registry then serves goes to the node. */
    long pull(Releases.Pair layers) throws Exception {
        Environment shop = platform.newEnvironment(hub);
        try (var registry = new Registry()) {
            registry.compressAt(6);
            shop.api().put(shop.path() + "/secrets/hub", Registry.LOGIN);
            List<Workload> versions = new ArrayList<>();
            for (Path layer : List.of(layers.before(), layers.after())) {
                Registry.Image image = registry.push("v" + versions.size(), Files.readAllBytes(layer));
                versions.add(job(Map.of("image", image.name(), "auth", "hub"))
                        .with("type", "container")
                        .with("command", List.of("/bin/sh", "-c", ":")));
                shop.deploy(versions.get(versions.size() - 1));
            }
            load(bundle(shop, 1));
            bundle(shop, 2);
            shop.deploy(versions.get(0).on(far));
            long carried = wire.carried() + registry.link().served();
            shop.deploy(versions.get(1).on(far));
            long bytes = wire.carried() + registry.link().served() - carried;
            shop.accepted(shop.api().delete(shop.path() + "?purge=true")).succeeds();
            return bytes;
        }
    }

    private Path bundle(Environment shop, int version) {
        Path bundle = folder.resolve(shop.name() + "-" + version + ".bundle");
        platform.cli("bundle", shop.name(), version, "-o", bundle).succeeded();
        return bundle;
    }

    private void load(Path bundle) throws IOException {
        Program.run(Map.of(), "load-bundle", bundle, "--data", far.data()).succeeded();
        Files.delete(bundle);
        await("the node has taken it")
                .until(() -> far.data().resolve("cache/arrivals").toFile().list().length == 0);
    }

    private Path plan(Environment shop, Workload workload) throws IOException {
        return Files.writeString(folder.resolve(shop.name() + ".json"), Workload.planAsJson(workload));
    }

    private static Workload job(Map<String, Object> artifact) {
        return new Workload(
                "web", Map.of("lifecycle", "job", "artifact", artifact, "command", List.of("true"), "node", "local"));
    }
}
