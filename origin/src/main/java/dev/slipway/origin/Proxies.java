package dev.slipway.origin;

import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.trust.ProxyVariables;
import java.util.Map;
import java.util.Optional;

/** The proxies that the worker's variables name. */
record Proxies(ProxyVariables variables) {

    static final Proxies NONE = new Proxies(Map.of());

    Proxies(Map<String, String> environment) {
        this(new ProxyVariables(environment));
    }

    /** The proxy through which to reach a URL, if any. */
    Optional<Url> of(Url url) throws Fault {
        Optional<String> setting = variables.proxyFor(url.scheme(), url.host(), url.port());
        Optional<Url> proxy = setting.flatMap(Url::parse);
        if (setting.isPresent() && proxy.isEmpty()) {
            throw Fault.permanent(ErrorCode.INTERNAL, "a proxy variable on the node that is not an http or https URL");
        }
        return proxy;
    }

    /** Whether one of the proxies is at this host and port. */
    boolean includes(Url url) {
        return variables
                .proxies()
                .flatMap(setting -> Url.parse(setting).stream())
                .anyMatch(proxy -> proxy.host().equals(url.host()) && proxy.port() == url.port());
    }
}
