package dev.slipway.orchestrator.reconcile;

import dev.slipway.orchestrator.environment.Action;
import dev.slipway.orchestrator.environment.Briefing;
import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.status.RefusalKind;
import dev.slipway.orchestrator.status.Refused;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Tells a node that someone waits at a gateway for a tunnel to one of its instances. What passes through it stays out of Kafka. */
public final class Calls {

    private static final Duration LAST = Duration.ofMinutes(1);
    private static final int MOST_LISTED = 64;

    private Calls() {}

    public static Action open(long generation, String ticket, Environment environment) throws Refused {
        Instance instance = environment.instances().stream()
                .filter(each -> each.generation() == generation && each.isRunning())
                .findFirst()
                .orElseThrow(() -> new Refused(RefusalKind.CONFLICT, "The instance has just been stopped."));
        List<Briefing.Call> calls = new ArrayList<>(waitingFor(instance, environment));
        calls.add(new Briefing.Call(ticket, environment.now().plus(LAST)));
        return new Action.Brief(
                generation,
                environment
                        .generationOf(instance)
                        .orElseThrow()
                        .briefing()
                        .withCalls(List.copyOf(calls.subList(Math.max(0, calls.size() - MOST_LISTED), calls.size()))));
    }

    /** A node answers each once, so one that has been answered is simply left to expire. */
    static List<Briefing.Call> waitingFor(Instance instance, Environment environment) {
        return instance.contact().briefed() == null
                ? List.of()
                : environment.generationOf(instance).orElseThrow().briefing().calls().stream()
                        .filter(call -> call.expiresAt().isAfter(environment.now()))
                        .toList();
    }
}
