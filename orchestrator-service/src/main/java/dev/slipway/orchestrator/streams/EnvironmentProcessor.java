package dev.slipway.orchestrator.streams;

import dev.slipway.orchestrator.engine.Command;
import dev.slipway.orchestrator.engine.Input;
import dev.slipway.orchestrator.engine.Orchestrator;
import dev.slipway.orchestrator.engine.Upgrade;
import dev.slipway.orchestrator.environment.Report;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.state.Decision;
import dev.slipway.orchestrator.state.Timer;
import dev.slipway.orchestrator.state.Write;
import dev.slipway.orchestrator.store.AvroMapping;
import dev.slipway.orchestrator.store.Output;
import dev.slipway.orchestrator.store.Outputs;
import dev.slipway.orchestrator.store.Requests;
import dev.slipway.schemas.node.FleetChange;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.topic.Topics;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** Feeds one partition's requests, stage events, fleet changes and timers to the core. */
final class EnvironmentProcessor implements Processor<String, byte[], String, Outgoing> {

    static final String STORE = "environments";

    /** Leaves room for records between bursts of timers, and keeps a transaction small. */
    private static final int TIMERS_AT_A_TIME = 200;

    private static final Duration NUDGE_INTERVAL = Duration.ofSeconds(5);

    private final Orchestrator orchestrator;
    private final PatientWire wire;
    private final Outputs outputs;
    private final Clock clock;
    private final Observer observer;
    private @Nullable Task task;

    EnvironmentProcessor(Orchestrator orchestrator, PatientWire wire, Outputs outputs, Clock clock, Observer observer) {
        this.outputs = outputs;
        this.orchestrator = orchestrator;
        this.wire = wire;
        this.clock = clock;
        this.observer = observer;
    }

    @Override
    public void init(ProcessorContext<String, Outgoing> context) {
        task = new Task(context);
    }

    @Override
    public void process(Record<String, byte[]> record) {
        Objects.requireNonNull(task).process(record);
    }

    /** Streams would go on ringing the alarm of a task that it has started anew, and whose fleet is out of date. */
    @Override
    public void close() {
        if (task != null) {
            task.alarm.cancel();
        }
    }

    /** What is held in memory is read anew whenever Streams starts the task, as it does after an aborted transaction. */
    private final class Task {
        private final ProcessorContext<String, Outgoing> context;
        private final Effects effects;
        private final Fleet fleet;
        private final DeploymentWatch watch;
        private final Alarm alarm;

        /** Due at once, and in no store. */
        private final Deque<Timer> missingTimers;

        /** No timer is due before this, so the store is not searched, nor its tombstones stepped over, until then. */
        private Instant noTimerBefore = Instant.EPOCH;

        /**
         * Kafka refuses the transaction of an orchestrator that has been replaced only if it commits an offset, and a
         * task has none until it has had a record. So until then no timer may fire.
         */
        private boolean hasOffset;

        /** The input of the decision that is being attempted, once its record has been read. */
        private @Nullable Input attempted;

        Task(ProcessorContext<String, Outgoing> context) {
            this.context = context;
            this.effects = new Effects(context, STORE, wire, outputs, clock, observer);
            this.watch = observer.watch(effects.state());
            this.fleet = Fleet.load(effects.state());
            this.missingTimers = new ArrayDeque<>(Upgrade.missingTimers(effects.state()));
            this.alarm = new Alarm(context, clock, this::fireTimers);
            alarm.ringBy(noTimerBefore);
        }

        void process(Record<String, byte[]> record) {
            hasOffset = true;
            Urgency urgency = effects.take(record) ? handle(record) : Urgency.NONE;
            GroupCommit.ofThisThread().processed(urgency, context::commit);
            alarm.ringBy(noTimerBefore);
        }

        private Urgency handle(Record<String, byte[]> record) {
            attempted = null;
            Optional<Decision> decision = effects.attempt(
                    record,
                    () -> {
                        Input input = read(record);
                        attempted = input;
                        return decide(input);
                    },
                    this::holdsSecret);
            Input failed = attempted;
            if (decision.isEmpty() && failed != null && !(failed instanceof Input.FleetChanged)) {
                decision = effects.salvage(() -> decide(new Input.Failed(failed)));
            }
            if (decision.isPresent() && attempted instanceof Input.FleetChanged changed) {
                fleet.apply(changed.change());
            }
            decision.ifPresent(this::noteTimers);
            decision.ifPresent(made -> watch.observe(attempted, made));
            return decision.map(made -> Urgency.of(attempted, made)).orElse(Urgency.AWAITED);
        }

        private boolean holdsSecret() {
            return attempted instanceof Input.Requested requested
                    && (requested.command() instanceof Command.PutSecret
                            || requested.command() instanceof Command.ResealSecret
                            || (requested.command() instanceof Command.Unreadable unreadable
                                    && unreadable.holdsSecret()));
        }

        void fireTimers() {
            Instant now = clock.instant();
            for (int fired = 0; fired < TIMERS_AT_A_TIME && !now.isBefore(noTimerBefore); fired++) {
                Optional<Timer> next =
                        Optional.ofNullable(missingTimers.peek()).or(() -> Timer.next(effects.state(), noTimerBefore));
                noTimerBefore = next.map(Timer::due).orElse(Instant.MAX);
                Optional<Timer> due = next.filter(timer -> !now.isBefore(timer.due()));
                if (due.isPresent() && !hasOffset) {
                    nudge();
                    alarm.ringBy(now.plus(NUDGE_INTERVAL));
                    return;
                }
                due.ifPresent(this::fire);
            }
            alarm.ringBy(noTimerBefore);
        }

        /** Sends this partition a record that changes nothing, and that may therefore come from a replaced task. */
        private void nudge() {
            effects.send(new Output(
                    Topics.FLEET_CHANGES,
                    context.taskId().partition(),
                    "",
                    FleetChange.newBuilder().build()));
            GroupCommit.ofThisThread().decided(Urgency.AWAITED, context::commit);
        }

        private void fire(Timer timer) {
            missingTimers.remove(timer);
            effects.attempt(null, () -> decide(new Input.TimerFired(timer)))
                    .or(() -> effects.salvage(() -> decide(new Input.Failed(new Input.TimerFired(timer)))))
                    .ifPresent(made -> {
                        noteTimers(made);
                        watch.observe(null, made);
                        GroupCommit.ofThisThread().decided(Urgency.of(null, made), context::commit);
                    });
        }

        private Decision decide(Input input) {
            return orchestrator.decide(effects.state(), fleet, input, clock.instant());
        }

        private void noteTimers(Decision decision) {
            for (Write write : decision.writes()) {
                if (write.value() instanceof Timer timer && timer.due().isBefore(noTimerBefore)) {
                    noTimerBefore = timer.due();
                }
            }
        }

        private Input read(Record<String, byte[]> record) {
            RecordMetadata origin = context.recordMetadata().orElseThrow();
            byte[] value = Objects.requireNonNull(record.value(), "the record has no value");
            if (origin.topic().equals(Topics.FLEET_CHANGES.name())) {
                FleetChange change = wire.decode(FleetChange.class, value);
                if (!change.getNode().isEmpty()) {
                    return new Input.FleetChanged(
                            AvroMapping.fromAvro(dev.slipway.orchestrator.fleet.FleetChange.class, change));
                }
                return change.getEcho() == null
                        ? new Input.Nudged()
                        : AvroMapping.fromAvro(Input.Echo.class, change.getEcho());
            }
            if (origin.topic().equals(Topics.STAGE_EVENTS.name())) {
                return new Input.Reported(
                        effects.state().decode(Report.class, value),
                        WaitingEvents.follow(record.key(), origin.offset()));
            }
            Request request = wire.decode(Request.class, value);
            if (Topics.REQUESTS.partitionOf(request.getEnvironment()) != origin.partition()) {
                throw new IllegalArgumentException("the request is not in its environment's partition");
            }
            return Requests.toInput(request, origin.offset());
        }
    }
}
