package dev.slipway.trust;

import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The usual proxy variables, read as curl reads them, except that upper case works for all of them. */
public record ProxyVariables(Map<String, String> environment) {

    /** The URL of the proxy through which to reach a host, if any. It may hold a login. */
    public Optional<String> proxyFor(String scheme, String host, int port) {
        boolean exempt = Arrays.stream(variable("no_proxy").orElse("").split("[,\\s]+"))
                .filter(entry -> !entry.isEmpty())
                .anyMatch(entry -> HostPattern.parse(entry).matchesDomain(host, port));
        return exempt ? Optional.empty() : proxy(scheme).or(() -> proxy("all"));
    }

    public Stream<String> proxies() {
        return Stream.of("http", "https", "all").flatMap(scheme -> proxy(scheme).stream());
    }

    @Override
    public String toString() {
        return "proxies";
    }

    private Optional<String> proxy(String scheme) {
        return variable(scheme + "_proxy").map(setting -> setting.contains("://") ? setting : "http://" + setting);
    }

    private Optional<String> variable(String name) {
        return Optional.ofNullable(environment.getOrDefault(name, environment.get(name.toUpperCase(Locale.ROOT))))
                .map(String::strip)
                .filter(value -> !value.isEmpty());
    }
}
