package dev.slipway.origin.registry;

import dev.slipway.origin.Url;
import dev.slipway.trust.HostPattern;
import java.util.List;
import java.util.stream.Stream;

/**
 * @param defaultHost the registry of a name that has none, such as {@code nginx:1.27}
 * @param plainHttp the registries beyond loopback that are asked without TLS
 */
public record RegistryRules(String defaultHost, List<String> plainHttp) {
    public static final String DOCKER_HUB = "docker.io";
    private static final List<String> LOOPBACK = List.of("localhost", "127.0.0.0/8", "::1/128");

    boolean allowsPlainHttp(Url url) {
        return Stream.concat(LOOPBACK.stream(), plainHttp.stream())
                .anyMatch(entry -> HostPattern.parse(entry).matches(url.host(), url.port()));
    }
}
