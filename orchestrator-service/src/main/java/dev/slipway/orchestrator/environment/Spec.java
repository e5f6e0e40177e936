package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.plan.Resources;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * As much of an instance's definition as every pass needs.
 *
 * @param purge whether it only stands for the deletion of its volumes
 * @param version once it is outdated: the last that had its definition, or 0 if that is no longer kept
 * @param oneOffFor the ID of the run or the transfer, if it is of one and is no replica
 */
public record Spec(
        String fingerprint,
        @Nullable String sha256,
        List<Integer> publishedPorts,
        List<String> volumes,
        Resources resources,
        Duration grace,
        Duration drain,
        Duration stallTimeout,
        Duration stopTimeout,
        boolean purge,
        List<String> dependsOn,
        @Nullable Map<String, Long> heldSecrets,
        @Nullable Long version,
        boolean missedRestart,
        @Nullable String oneOffFor,
        boolean job) {

    Spec withFingerprint(String fingerprint) {
        return new Spec(
                fingerprint,
                sha256,
                publishedPorts,
                volumes,
                resources,
                grace,
                drain,
                stallTimeout,
                stopTimeout,
                purge,
                dependsOn,
                heldSecrets,
                version,
                missedRestart,
                oneOffFor,
                job);
    }

    Spec withSha256(@Nullable String sha256) {
        return new Spec(
                fingerprint,
                sha256,
                publishedPorts,
                volumes,
                resources,
                grace,
                drain,
                stallTimeout,
                stopTimeout,
                purge,
                dependsOn,
                heldSecrets,
                version,
                missedRestart,
                oneOffFor,
                job);
    }

    Spec withHeldSecrets(@Nullable Map<String, Long> heldSecrets) {
        return new Spec(
                fingerprint,
                sha256,
                publishedPorts,
                volumes,
                resources,
                grace,
                drain,
                stallTimeout,
                stopTimeout,
                purge,
                dependsOn,
                heldSecrets,
                version,
                missedRestart,
                oneOffFor,
                job);
    }

    Spec withTimes(Duration grace, Duration drain) {
        return new Spec(
                fingerprint,
                sha256,
                publishedPorts,
                volumes,
                resources,
                grace,
                drain,
                stallTimeout,
                stopTimeout,
                purge,
                dependsOn,
                heldSecrets,
                version,
                missedRestart,
                oneOffFor,
                job);
    }

    Spec withVersion(@Nullable Long version) {
        return new Spec(
                fingerprint,
                sha256,
                publishedPorts,
                volumes,
                resources,
                grace,
                drain,
                stallTimeout,
                stopTimeout,
                purge,
                dependsOn,
                heldSecrets,
                version,
                missedRestart,
                oneOffFor,
                job);
    }

    Spec withMissedRestart(boolean missedRestart) {
        return new Spec(
                fingerprint,
                sha256,
                publishedPorts,
                volumes,
                resources,
                grace,
                drain,
                stallTimeout,
                stopTimeout,
                purge,
                dependsOn,
                heldSecrets,
                version,
                missedRestart,
                oneOffFor,
                job);
    }

    Spec withOneOffFor(String oneOffFor) {
        return new Spec(
                fingerprint,
                sha256,
                publishedPorts,
                volumes,
                resources,
                grace,
                drain,
                stallTimeout,
                stopTimeout,
                purge,
                dependsOn,
                heldSecrets,
                version,
                missedRestart,
                oneOffFor,
                job);
    }
}
