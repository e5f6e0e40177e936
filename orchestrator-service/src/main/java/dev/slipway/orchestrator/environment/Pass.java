package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.definition.Plans;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.rollout.Goal;
import dev.slipway.orchestrator.rollout.Inventory;
import dev.slipway.orchestrator.rollout.Rollout;
import dev.slipway.orchestrator.rollout.Roster;
import dev.slipway.orchestrator.state.Tables;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.status.DeploymentKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.EnvironmentState;
import dev.slipway.schemas.status.Failure;
import dev.slipway.schemas.status.RollbackOutcome;
import dev.slipway.schemas.store.Blueprint;
import dev.slipway.schemas.store.Course;
import dev.slipway.schemas.store.StoredEnvironment;
import java.time.Duration;
import java.util.Optional;

/**
 * Takes an environment as far as it can go now: moves the running deployment on, ends it, starts the next, and between
 * deployments keeps the current version up. It reads every instance, so large environments get one for many events.
 */
final class Pass {

    /** Up to this many instances, every event gets a pass of its own. */
    private static final int SMALL = 32;

    private static final Duration PAUSE_FOR_EACH_INSTANCE = Duration.ofNanos(400_000);
    private static final Duration LONGEST_PAUSE = Duration.ofMillis(900);

    private final Environment environment;
    private final StoredEnvironment stored;
    private final Fleet fleet;
    private final Roster roster;
    private final DeploymentQueue queue;

    private Pass(Environment environment, Fleet fleet) {
        this.environment = environment;
        this.stored = environment.stored();
        this.fleet = fleet;
        this.roster = new Roster(environment.ledger(), stored, environment.now());
        this.queue = new DeploymentQueue(environment);
    }

    static void now(Environment environment, Fleet fleet) {
        new Pass(environment, fleet).run();
    }

    /** The pause grows with what a pass costs, so that a rollout's passes together cost no more than its events. */
    static void soon(Environment environment, Fleet fleet) {
        int size = environment.stored().getSize();
        if (size <= SMALL) {
            now(environment, fleet);
        } else {
            long pause = Math.min(PAUSE_FOR_EACH_INSTANCE.multipliedBy(size).toMillis(), LONGEST_PAUSE.toMillis());
            environment.passBy(environment.stored().getLastPassAt().plusMillis(pause));
        }
    }

    private void run() {
        Rollout rollout = advanceDeployments().orElseGet(this::maintain);
        roster.send(environment.outbox());
        queue.publishPositions();
        Snapshots.publish(environment, roster, fleet);
        Watchers.update(environment, roster.nodes(), rollout.watchesWholeFleet());
        stored.setUpgraded(true);
        stored.setSize(roster.size());
        stored.setLastPassAt(environment.now());
        rollout.nextLook().ifPresentOrElse(environment::passBy, environment::cancelPass);
        new DeletedEnvironment(environment).pruneIfEmpty(roster);
    }

    /** Returns the rollout of a deployment that is still running afterwards. */
    private Optional<Rollout> advanceDeployments() {
        for (Optional<Deployment> running = runningOrNext(); running.isPresent(); running = runningOrNext()) {
            Rollout rollout = advance(running.get());
            if (stored.getActive() != null) {
                running.get().publish(rollout.rows());
                return Optional.of(rollout);
            }
            rollout.tidy();
        }
        return Optional.empty();
    }

    private Optional<Deployment> runningOrNext() {
        return environment.running().or(() -> {
            Optional<Deployment> next = queue.startNext(roster, fleet);
            next.ifPresent(started -> roster.forgiveFailures());
            return next;
        });
    }

    private Rollout maintain() {
        Rollout rollout = Rollout.pass(Goal.maintain(environment.current().getPlan()), roster, fleet);
        rollout.tidy();
        return rollout;
    }

    private Rollout advance(Deployment deployment) {
        roster.noteDependencies(environment.current().getPlan());
        return switch (deployment.stored().getCourse()) {
            case FORWARD, UNKNOWN -> goForward(deployment);
            case PURGING -> purge(deployment);
            case RESTORING -> goBack(deployment);
        };
    }

    private Rollout goForward(Deployment deployment) {
        Request request = deployment.request();
        Optional<Blueprint> target = targetOf(deployment);
        var goal = new Goal(
                Goal.Mode.FORWARD,
                target.map(Blueprint::getPlan).orElseGet(Plans::empty),
                deployment.id(),
                deployment.is(DeploymentKind.RESTART) ? request.getWorkloadName() : null,
                deployment.stored().getFirstGeneration(),
                deployment.is(DeploymentKind.DELETE) && !request.getAbandon());
        Rollout rollout = Rollout.pass(goal, roster, fleet);
        roster.noteDependencies(goal.plan());
        if (rollout.pinnedAnything()) {
            environment.ledger().put(Tables.TARGETS.key(environment.name()), target.orElseThrow());
        }
        Optional<Failure> failure = rollout.failure();
        if (failure.isPresent()) {
            deployment.status().setError(failure.get());
            deployment.stored().setCourse(Course.RESTORING);
            deployment.tell(failure.get().getWorkload() + " failed with "
                    + failure.get().getCode() + "; undoing what the deployment has done");
            return advance(deployment);
        }
        if (!rollout.isSettled()) {
            return rollout;
        }
        // Volumes and stacks go last of all, because nothing can put them back.
        if (request.getPurge() && deployment.notePurged(rollout.purgeUnused())) {
            deployment.stored().setCourse(Course.PURGING);
            deployment.tell("Deleting volumes; it is too late to cancel");
            return purge(deployment);
        }
        arrive(deployment, rollout);
        return rollout;
    }

    /** The previous version would find its volumes gone, so what goes wrong with an instance now is left to upkeep. */
    private Rollout purge(Deployment deployment) {
        Goal goal = Goal.purging(targetOf(deployment).map(Blueprint::getPlan).orElseGet(Plans::empty), deployment.id());
        Rollout rollout = Rollout.pass(goal, roster, fleet);
        while (!rollout.isPurging()
                && deployment.request().getPurge()
                && deployment.notePurged(rollout.purgeUnused())) {
            rollout = Rollout.pass(goal, roster, fleet);
        }
        if (!rollout.isPurging()) {
            arrive(deployment, rollout);
        }
        return rollout;
    }

    private Rollout goBack(Deployment deployment) {
        Goal goal = Goal.restore(environment.current().getPlan(), deployment.id());
        Rollout rollout = Rollout.pass(goal, roster, fleet);
        while (rollout.isSettled() && deployment.notePurged(rollout.purgeUnfinishedStacks())) {
            rollout = Rollout.pass(goal, roster, fleet);
        }
        if (rollout.isSettled()) {
            giveUp(deployment, rollout);
        }
        return rollout;
    }

    private Optional<Blueprint> targetOf(Deployment deployment) {
        return deployment.is(DeploymentKind.DELETE) ? Optional.empty() : environment.target();
    }

    /** What it leaves behind on nodes, once the version that it ends with is in force. */
    private void account(Deployment deployment, Rollout rollout) {
        DeploymentStatus status = deployment.status();
        var inventory = new Inventory(roster, environment.current().getPlan());
        status.setUnconfirmedNodes(rollout.unconfirmedNodes());
        status.setKeptVolumes(inventory.unused());
        status.setPurgedVolumes(status.getPurgedVolumes().stream()
                .filter(volume -> inventory
                        .find(volume.getWorkload(), volume.getReplica(), volume.getName())
                        .isEmpty())
                .toList());
    }

    /** What has been deleted cannot be put back, so the goal is in force even if a stack would not go. */
    private void arrive(Deployment deployment, Rollout rollout) {
        boolean deleting = deployment.is(DeploymentKind.DELETE);
        String message;
        if (deleting) {
            stored.setDeployed(false);
            environment.ledger().delete(Tables.TARGETS.key(environment.name()));
            new Sessions(environment).discardIdleOnes();
            message = "Deleted";
        } else {
            boolean changed = new History(environment)
                    .commit(deployment, environment.target().orElseThrow());
            deployment.status().setVersion(stored.getVersion());
            message = (changed ? "Deployed version " : "Succeeded, still at version ") + stored.getVersion();
        }
        account(deployment, rollout);
        Optional<Failure> leftOver = rollout.purgeFailure();
        if (leftOver.isEmpty()) {
            if (deleting && stored.getOutcome() != EnvironmentState.DELETED) {
                stored.setDeletedAt(environment.now());
            }
            stored.setOutcome(deleting ? EnvironmentState.DELETED : EnvironmentState.DEPLOYED);
            queue.end(deployment, DeploymentState.SUCCEEDED, message, rollout.rows());
        } else {
            deployment.status().setError(leftOver.get());
            deployment.status().setRollback(RollbackOutcome.INCOMPLETE);
            String rest = deleting ? "all else has stopped" : "version " + stored.getVersion() + " is in force";
            fail(deployment, "Failed to delete a stack; " + rest, rollout);
        }
        new AnnouncementOrder(stored).forgetAllBut(Snapshots.follows(environment));
        new Sessions(environment).environmentMoved();
    }

    private void giveUp(Deployment deployment, Rollout rollout) {
        RollbackOutcome outcome = rollout.rollbackOutcome();
        deployment.status().setRollback(outcome);
        account(deployment, rollout);
        String aftermath = switch (outcome) {
            case RESTORED -> "; version " + stored.getVersion() + " is back";
            case INCOMPLETE -> "; version " + stored.getVersion() + " could not be put back in full";
            case NOT_NEEDED, UNKNOWN -> "";
        };
        if (deployment.is(DeploymentState.CANCELLING)) {
            queue.end(deployment, DeploymentState.CANCELLED, "Cancelled" + aftermath, rollout.rows());
        } else {
            fail(deployment, "Failed" + aftermath, rollout);
        }
    }

    private void fail(Deployment deployment, String message, Rollout rollout) {
        stored.setOutcome(
                deployment.is(DeploymentKind.DELETE)
                        ? EnvironmentState.DELETE_FAILURE
                        : EnvironmentState.DEPLOY_FAILURE);
        queue.end(deployment, DeploymentState.FAILED, message, rollout.rows());
    }
}
