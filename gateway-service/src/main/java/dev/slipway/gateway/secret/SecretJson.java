package dev.slipway.gateway.secret;

import dev.slipway.schemas.view.EnvironmentView;
import dev.slipway.schemas.view.SecretUse;
import dev.slipway.schemas.view.SecretView;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.List;

/**
 * @param users the workloads of the version in force that name it
 * @param outdated those of them that run with an earlier value
 */
@Schema(name = "Secret")
record SecretJson(
        String name, long version, Instant updatedAt, String updatedBy, List<String> users, List<String> outdated) {

    static SecretJson of(SecretView secret, EnvironmentView environment) {
        List<SecretUse> uses = environment.getSecretUses().stream()
                .filter(use -> use.getSecret().equals(secret.getName()))
                .toList();
        return new SecretJson(
                secret.getName(),
                secret.getVersion(),
                secret.getUpdatedAt(),
                secret.getUpdatedBy(),
                uses.stream().map(SecretUse::getWorkload).toList(),
                uses.stream()
                        .filter(use -> use.getVersion() != null && use.getVersion() < secret.getVersion())
                        .map(SecretUse::getWorkload)
                        .toList());
    }
}
