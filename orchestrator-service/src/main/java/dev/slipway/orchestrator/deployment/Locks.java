package dev.slipway.orchestrator.deployment;

import dev.slipway.orchestrator.environment.EnvironmentScope;
import dev.slipway.orchestrator.status.Lock;
import dev.slipway.orchestrator.status.RefusalKind;
import dev.slipway.orchestrator.status.Refused;
import dev.slipway.schemas.status.LockWording;
import java.util.Optional;

/** A locked environment starts no deployment. Announcements stay in its queue, and all others are refused. */
public record Locks(EnvironmentScope scope) {
    /** Someone else's lock is not taken over unseen. */
    public void lock(String actor, String reason) throws Refused {
        if (!scope.exists()) {
            throw new Refused(RefusalKind.NOT_FOUND, "There is no environment " + scope.name() + ".");
        } else if (find().filter(lock -> !lock.by().equals(actor)).isPresent()) {
            requireOpen();
        }
        scope.updateQueue(queue -> queue.withLock(new Lock(actor, reason, scope.now())));
    }

    public void unlock() {
        scope.updateQueue(queue -> queue.withLock(null));
    }

    Optional<Lock> find() {
        return Optional.ofNullable(scope.header().deployments().lock());
    }

    Optional<String> whyClosed() {
        return find().map(lock -> LockWording.of(scope.name(), lock.by(), lock.reason(), lock.since()));
    }

    void requireOpen() throws Refused {
        Optional<String> why = whyClosed();
        if (why.isPresent()) {
            throw new Refused(RefusalKind.CONFLICT, why.get());
        }
    }
}
