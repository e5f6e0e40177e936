package dev.slipway.node.transfer.origin;

import dev.slipway.schemas.status.ErrorCode;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The usual proxy variables, read as curl reads them, except that upper case works for all of them. */
record Proxies(Map<String, String> environment) {

    static final Proxies NONE = new Proxies(Map.of());

    /** The proxy through which to reach a URL, if any. */
    Optional<Url> of(Url url) throws Fault {
        Optional<String> setting = variable(url.scheme() + "_proxy").or(() -> variable("all_proxy"));
        if (setting.isEmpty() || isExempt(url)) {
            return Optional.empty();
        }
        Optional<Url> proxy = Url.parse(setting.get().contains("://") ? setting.get() : "http://" + setting.get());
        if (proxy.isEmpty()) {
            throw Fault.permanent(ErrorCode.INTERNAL, "a proxy variable on the node that is not an http or https URL");
        }
        return proxy;
    }

    @Override
    public String toString() {
        return "proxies";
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
