package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.status.EnvironmentState;
import dev.slipway.orchestrator.status.Lock;
import dev.slipway.orchestrator.status.OpenSession;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An environment without its instances, plans and history. It is read for every event, so it stays small however large those
 * grow. {@code store.avdl} says what each field means.
 */
public record Header(
        String name,
        Release release,
        Queue deployments,
        List<OpenSession> openSessions,
        long nextGeneration,
        Builds builds,
        Retention retention,
        Schedule schedule,
        @Nullable String published) {

    /** @param deployed whether that version is in force */
    public record Release(
            EnvironmentState outcome,
            long version,
            boolean deployed,
            @Nullable Instant deletedAt) {

        public Release withOutcome(EnvironmentState outcome) {
            return new Release(outcome, version, deployed, deletedAt);
        }

        public Release withVersion(long version) {
            return new Release(outcome, version, deployed, deletedAt);
        }

        public Release withDeployed(boolean deployed) {
            return new Release(outcome, version, deployed, deletedAt);
        }

        public Release withDeletedAt(@Nullable Instant deletedAt) {
            return new Release(outcome, version, deployed, deletedAt);
        }
    }

    /** The deployment that runs, and those that wait, the next first. */
    public record Queue(
            @Nullable String active,
            List<String> queue,
            @Nullable String lastDeploymentId,
            long requestOffset,
            @Nullable Lock lock) {
        public Queue plus(String id) {
            return withQueue(Stream.concat(queue.stream(), Stream.of(id)).toList());
        }

        public Queue minus(String id) {
            return new Queue(
                    id.equals(active) ? null : active,
                    queue.stream().filter(other -> !other.equals(id)).toList(),
                    lastDeploymentId,
                    requestOffset,
                    lock);
        }

        public Queue starting(String id) {
            return new Queue(id, minus(id).queue, id, requestOffset, lock);
        }

        private Queue withQueue(List<String> queue) {
            return new Queue(active, queue, lastDeploymentId, requestOffset, lock);
        }

        public Queue withLastDeploymentId(@Nullable String lastDeploymentId) {
            return new Queue(active, queue, lastDeploymentId, requestOffset, lock);
        }

        public Queue withLock(@Nullable Lock lock) {
            return new Queue(active, queue, lastDeploymentId, requestOffset, lock);
        }

        public Queue withRequestOffset(long requestOffset) {
            return new Queue(active, queue, lastDeploymentId, requestOffset, lock);
        }
    }

    /** Which versions and finished deployments are kept. */
    public record Retention(
            long oldestFinished, long nextFinished, long oldestVersion, long forgottenSecretVersion, boolean pruned) {

        public Retention withOldestFinished(long oldestFinished) {
            return new Retention(oldestFinished, nextFinished, oldestVersion, forgottenSecretVersion, pruned);
        }

        public Retention withNextFinished(long nextFinished) {
            return new Retention(oldestFinished, nextFinished, oldestVersion, forgottenSecretVersion, pruned);
        }

        public Retention withOldestVersion(long oldestVersion) {
            return new Retention(oldestFinished, nextFinished, oldestVersion, forgottenSecretVersion, pruned);
        }

        public Retention withForgottenSecretVersion(long forgottenSecretVersion) {
            return new Retention(oldestFinished, nextFinished, oldestVersion, forgottenSecretVersion, pruned);
        }

        public Retention withPruned(boolean pruned) {
            return new Retention(oldestFinished, nextFinished, oldestVersion, forgottenSecretVersion, pruned);
        }
    }

    /**
     * @param size how many instances the last pass saw
     * @param checkedAt the clock for timeouts: all input from before then has been read
     */
    public record Schedule(
            int size,
            Instant lastPassAt,
            boolean upgraded,
            @Nullable Instant nextPassAt,
            @Nullable Instant nextCheckAt,
            Instant checkedAt) {

        public Schedule afterPass(int instances, Instant now) {
            return new Schedule(instances, now, true, nextPassAt, nextCheckAt, checkedAt);
        }

        Schedule withNextPassAt(@Nullable Instant nextPassAt) {
            return new Schedule(size, lastPassAt, upgraded, nextPassAt, nextCheckAt, checkedAt);
        }

        Schedule withNextCheckAt(@Nullable Instant nextCheckAt) {
            return new Schedule(size, lastPassAt, upgraded, nextPassAt, nextCheckAt, checkedAt);
        }

        public Schedule withCheckedAt(Instant checkedAt) {
            return new Schedule(size, lastPassAt, upgraded, nextPassAt, nextCheckAt, checkedAt);
        }
    }

    public static Header empty(String name) {
        return new Header(
                name,
                new Release(EnvironmentState.NEVER_DEPLOYED, 0, false, null),
                new Queue(null, List.of(), null, -1, null),
                List.of(),
                1,
                Builds.NONE,
                new Retention(0, 0, 1, 0, false),
                new Schedule(0, Instant.EPOCH, false, null, null, Instant.EPOCH),
                null);
    }

    /** Only its numbers are left: nodes tell generations apart by theirs, and gateways old requests by their offsets. */
    public Header pruned() {
        Header empty = empty(name);
        return empty.withNextGeneration(nextGeneration)
                .withDeployments(empty.deployments.withRequestOffset(deployments.requestOffset))
                .withRetention(new Retention(0, 0, retention.oldestVersion, 0, true));
    }

    public Header withRelease(Release release) {
        return new Header(
                name, release, deployments, openSessions, nextGeneration, builds, retention, schedule, published);
    }

    public Header withDeployments(Queue deployments) {
        return new Header(
                name, release, deployments, openSessions, nextGeneration, builds, retention, schedule, published);
    }

    public Header withOpenSessions(List<OpenSession> openSessions) {
        return new Header(
                name, release, deployments, openSessions, nextGeneration, builds, retention, schedule, published);
    }

    Header withNextGeneration(long nextGeneration) {
        return new Header(
                name, release, deployments, openSessions, nextGeneration, builds, retention, schedule, published);
    }

    public Header withBuilds(Builds builds) {
        return new Header(
                name, release, deployments, openSessions, nextGeneration, builds, retention, schedule, published);
    }

    public Header withRetention(Retention retention) {
        return new Header(
                name, release, deployments, openSessions, nextGeneration, builds, retention, schedule, published);
    }

    public Header withSchedule(Schedule schedule) {
        return new Header(
                name, release, deployments, openSessions, nextGeneration, builds, retention, schedule, published);
    }

    public Header withPublished(@Nullable String published) {
        return new Header(
                name, release, deployments, openSessions, nextGeneration, builds, retention, schedule, published);
    }
}
