package dev.slipway.system.benchmark;

import static dev.slipway.system.benchmark.MarkdownTable.figure;

import dev.slipway.schemas.wire.RegistrySettings;
import dev.slipway.system.faults.rig.Member;
import dev.slipway.system.faults.rig.Rig;
import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.Patience;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Shows what a second gateway and a second orchestrator take off the first. All share one machine, so it counts CPU and not time. */
@Timeout(value = 60, unit = TimeUnit.MINUTES)
class ClusterBenchmark {

    private static final int NODES = 200;
    private static final int DEPLOYMENTS = Integer.getInteger("benchmark.deployments", 6000);
    private static final int WARM_UPS = Integer.getInteger("benchmark.warm-ups", 18_000);

    /** Whether each deployment's event stream is read to its end, as {@code slipway deploy} does. */
    private static final boolean WATCHED = Boolean.getBoolean("benchmark.watched");

    /** Each has one deployment at a time, and a gateway with the rig's heap lets a token open about 380 streams. */
    private static final int ENVIRONMENTS = WATCHED ? 250 : 2000;

    @Test
    void aSecondOfEachTakesItsShare() throws Exception {
        try (Rig rig = Rig.withoutWorkers()) {
            rig.start();
            List<Api> gateways = rig.gatewayUrls().stream()
                    .map(url -> new Api(url).withToken(Rig.TOKEN))
                    .toList();
            try (var bus = new Bus(
                            own -> reaching(rig, own),
                            new RegistrySettings(rig.plane().registryApi().url(), null, null));
                    var fleet = new SimulatedFleet(bus, NODES);
                    var audience = new Audience(Rig.TOKEN)) {
                Patience.await("the simulated nodes register")
                        .until(() -> gateways.get(0)
                                        .get("/v1/nodes/simulated-" + (NODES - 1))
                                        .status()
                                == 200);
                var traffic = new Traffic(gateways, bus, ENVIRONMENTS, WATCHED ? audience::watch : deployment -> {});
                traffic.deployUntil(WARM_UPS);
                List<Member> seconds =
                        List.of(rig.gateways().get(1), rig.orchestrators().get(1));
                List<Member> firsts = Stream.concat(
                                Stream.of(
                                        rig.gateways().get(0),
                                        rig.orchestrators().get(0)),
                                rig.brokers().members().stream())
                        .toList();
                Map<String, Double> shared = cpuForEach(
                        traffic,
                        Stream.concat(firsts.stream(), seconds.stream()).toList());

                seconds.forEach(Member::stop);
                traffic.useGateways(gateways.subList(0, 1));
                traffic.deployUntil(traffic.endings().size() + DEPLOYMENTS / 6);
                Map<String, Double> alone = cpuForEach(traffic, firsts);

                var table = new MarkdownTable("CPU for each deployment", "With one of each", "With two");
                shared.forEach((name, millis) -> table.row(
                        name, alone.containsKey(name) ? figure(alone.get(name), "ms") : "", figure(millis, "ms")));
                table.print();
                fleet.check();
                Patience.await("each stream has ended with its deployment").until(() -> audience.size() == 0);
            }
        }
    }

    private static Map<String, Double> cpuForEach(Traffic traffic, List<Member> members) {
        Map<String, Double> before = cpuSoFar(members);
        traffic.deployUntil(traffic.endings().size() + DEPLOYMENTS);
        Map<String, Double> millis = cpuSoFar(members);
        millis.replaceAll((name, after) -> (after - before.get(name)) / DEPLOYMENTS);
        return millis;
    }

    /** The compiler's share is apart, since it shrinks as the run goes on. */
    private static Map<String, Double> cpuSoFar(List<Member> members) {
        Map<String, Double> millis = new LinkedHashMap<>();
        for (Member member : members) {
            long pid = member.pid();
            double compiling = Usage.cpuMillisOfThreads(pid, "C1 Compiler", "C2 Compiler");
            millis.put(member.name(), Usage.cpuMillis(pid) - compiling);
            if (member.name().startsWith("gateway")) {
                millis.put(member.name() + ", of which HTTP", Usage.cpuMillisOfThreads(pid, "http-"));
                millis.put(member.name() + ", of which its copies", Usage.cpuMillisOfThreads(pid, "gateway-"));
                millis.put(member.name() + ", of which look-ups and writes", Usage.cpuMillisOfThreads(pid, "kafka-"));
            }
            millis.put(member.name() + ", its compiler besides", compiling);
        }
        return millis;
    }

    private static Map<String, Object> reaching(Rig rig, Map<String, Object> own) {
        Map<String, Object> settings = new HashMap<>(own);
        settings.put("bootstrap.servers", rig.brokers().addresses());
        return settings;
    }
}
