package dev.slipway.node.transfer.origin;

import dev.slipway.schemas.status.ErrorCode;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The usual proxy variables, read as curl reads them, except that upper case works for all of them. */
record Proxies(Map<String, String> environment) {

    static final Proxies NONE = new Proxies(Map.of());

    /** The proxy through which to reach a URL, if any. */
    Optional<Url> of(Url url) throws Fault {
        Optional<String> setting = variable(url.scheme() + "_proxy").or(() -> variable("all_proxy"));
        if (setting.isEmpty() || isExempt(url)) {
            return Optional.empty();
        }
        Optional<Url> proxy = parse(setting.get());
        if (proxy.isEmpty()) {
            throw Fault.permanent(ErrorCode.INTERNAL, "a proxy variable on the node that is not an http or https URL");
        }
        return proxy;
    }

    /** Whether one of the proxies is at this host and port. */
    boolean includes(Url url) {
        return Stream.of("http_proxy", "https_proxy", "all_proxy")
                .flatMap(name -> variable(name).flatMap(Proxies::parse).stream())
                .anyMatch(proxy -> proxy.host().equals(url.host()) && proxy.port() == url.port());
    }

    @Override
    public String toString() {
        return "proxies";
    }

    private static Optional<Url> parse(String setting) {
        return Url.parse(setting.contains("://") ? setting : "http://" + setting);
    }

    private boolean isExempt(Url url) {
        return Arrays.stream(variable("no_proxy").orElse("").split("[,\\s]+"))
                .filter(entry -> !entry.isEmpty())
                .anyMatch(entry -> HostPattern.parse(entry).matchesDomain(url));
    }

    private Optional<String> variable(String name) {
        return Optional.ofNullable(environment.getOrDefault(name, environment.get(name.toUpperCase(Locale.ROOT))))
                .filter(value -> !value.isBlank());
    }
}
