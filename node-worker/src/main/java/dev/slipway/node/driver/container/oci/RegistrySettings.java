package dev.slipway.node.driver.container.oci;

import dev.slipway.origin.Url;
import dev.slipway.origin.registry.RegistryRules;
import dev.slipway.schemas.plan.Locations;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Where a node finds images.
 *
 * @param defaultHost the registry of a name that has none, such as {@code nginx:1.27}
 * @param plainHttp the registries beyond loopback that are asked without TLS
 * @param lendLoginsTo the environments that pull with the worker's Docker logins
 * @param dockerConfig the folder that has those, if not Docker's own
 */
@ConfigurationProperties("slipway.node.registries")
record RegistrySettings(
        @DefaultValue(RegistryRules.DOCKER_HUB) String defaultHost,
        @DefaultValue List<String> plainHttp,
        @DefaultValue List<String> lendLoginsTo,
        @Nullable Path dockerConfig) {

    RegistrySettings {
        if (Url.parse("https://" + defaultHost)
                .filter(url -> url.target().equals("/") && url.login() == null)
                .isEmpty()) {
            throw new IllegalArgumentException(
                    "expected slipway.node.registries.default-host to be a host such as registry.example:5000 and found "
                            + Locations.redact(defaultHost));
        }
    }

    RegistryRules rules() {
        return new RegistryRules(defaultHost, plainHttp);
    }
}
