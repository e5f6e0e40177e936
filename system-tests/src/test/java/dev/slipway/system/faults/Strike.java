package dev.slipway.system.faults;

import dev.slipway.system.faults.rig.Cable;
import dev.slipway.system.faults.rig.Machine;
import dev.slipway.system.faults.rig.Member;
import dev.slipway.system.faults.rig.Rig;
import dev.slipway.system.harness.SmallDisk;
import dev.slipway.system.harness.Unchecked;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** One fault, with its own dice. */
final class Strike {

    private final Rig rig;
    private final FaultKind kind;
    private final Duration length;
    private final Random dice;
    private String victim = "all";

    Strike(Rig rig, FaultKind kind, Duration length, long seed) {
        this.rig = rig;
        this.kind = kind;
        this.length = length;
        this.dice = new Random(seed);
    }

    FaultKind kind() {
        return kind;
    }

    History.Fault land() {
        Instant began = Instant.now();
        kind.inflict(this);
        return new History.Fault(kind, victim, began, Instant.now());
    }

    Rig rig() {
        return rig;
    }

    <T> T oneOf(List<T> choices) {
        return choices.get(dice.nextInt(choices.size()));
    }

    Machine machine() {
        return victimAmong(rig.allMachines());
    }

    /** One with a small disk and a fake clock. */
    private Machine riggedMachine() {
        return victimAmong(rig.machines());
    }

    private Machine victimAmong(List<Machine> machines) {
        Machine machine = oneOf(machines);
        victim = machine.name();
        return machine;
    }

    void kill(Member member) {
        member.kill();
        bringBack(member);
    }

    /** The node has heard that a set of assignments begins, and never hears that it ends. */
    void killGatewayWhileItAssigns() {
        Machine machine = oneOf(rig.machines().stream().filter(Machine::linked).toList());
        CompletableFuture<Cable.Stall> stalled = machine.cable().stallTheNextSet(dice.nextDouble());
        Cable.Stall stall = Unchecked.get(() -> stalled.get(Rig.PATIENCE.toSeconds(), TimeUnit.SECONDS));
        Member gateway = rig.gatewayAt(stall.port());
        System.out.printf(
                "%s  %s has had %d of %d assignments from %s%n",
                Instant.now(), machine.name(), stall.passed(), stall.assignments(), gateway.name());
        kill(gateway);
    }

    void stopAndWipe(Member member) {
        member.stop();
        member.wipe();
        bringBack(member);
    }

    void pause(Member member) {
        victim = member.name();
        pauseAll(List.of(member));
    }

    void pauseAll(List<Member> members) {
        members.forEach(Member::pause);
        Naps.take(length);
        members.forEach(Member::resume);
        members.forEach(Member::awaitUp);
    }

    void cutOff() {
        Cable cable = machine().cable();
        cable.cut();
        Naps.take(length);
        cable.mend();
    }

    /** It stays wrong until it is shifted again. */
    void shiftClock() {
        riggedMachine().clock().shift(Duration.ofMinutes(oneOf(List.of(-3_000, -60, -2, 2, 60, 3_000))));
    }

    void fillDisk() {
        keepFull(riggedMachine().disk());
    }

    /** Kafka ends when it cannot write, and is slow to. */
    void fillBrokersDisk() {
        Member broker = oneOf(rig.brokers().members());
        victim = broker.name();
        broker.expectItsEnd();
        keepFull(broker.disk());
        broker.kill();
        broker.start();
        broker.awaitUp();
    }

    void fillGatewaysDisk() {
        Member gateway = oneOf(rig.gateways());
        victim = gateway.name();
        keepFull(gateway.disk());
        gateway.awaitUp();
    }

    /** Whatever is freed meanwhile is taken too. */
    private void keepFull(SmallDisk disk) {
        for (long left = length.toSeconds(); left > 0; left--) {
            disk.fill();
            Naps.take(Duration.ofSeconds(1));
        }
        disk.free();
    }

    /** The next worker has to start without room. */
    void killOnFullDisk() {
        Machine machine = riggedMachine();
        machine.worker().kill();
        machine.disk().fill();
        bringBack(machine.worker());
        machine.disk().free();
    }

    void writeGarbage() {
        new Garbage(rig, dice).writeToEveryTopic();
    }

    private void bringBack(Member member) {
        victim = member.name();
        Naps.take(length);
        member.start();
        member.awaitUp();
    }
}
