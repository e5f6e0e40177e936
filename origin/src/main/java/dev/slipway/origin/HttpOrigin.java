package dev.slipway.origin;

import dev.slipway.schemas.node.Call;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.core5.io.CloseMode;
import org.jspecify.annotations.Nullable;

/** One URL. It has a pool of connections to itself, so that closing it leaves no socket open. */
public final class HttpOrigin implements Origin {

    private final Url url;
    private final Credentials credentials;
    private final RequestPolicy requestPolicy;
    private final AddressPolicy policy;
    private final Proxies proxies;
    private final Supplier<CloseableHttpClient> clients;
    private final Set<String> checkedBehindProxy = ConcurrentHashMap.newKeySet();
    private @Nullable CloseableHttpClient client;

    HttpOrigin(
            Url url,
            Credentials credentials,
            RequestPolicy requestPolicy,
            AddressPolicy policy,
            Proxies proxies,
            Supplier<CloseableHttpClient> clients) {
        this.url = url;
        this.credentials = credentials;
        this.requestPolicy = requestPolicy;
        this.policy = policy;
        this.proxies = proxies;
        this.clients = clients;
    }

    @Override
    public String name() {
        return url.toString();
    }

    @Override
    public String address() {
        return url + url.target().substring(url.path().length());
    }

    @Override
    public Call call(@Nullable Range range, @Nullable Version unless) {
        return new HttpCall(this, url, credentials, range, unless);
    }

    /** Whether nobody on the way can change what it says. */
    public boolean isTamperProof() {
        return url.scheme().equals("https") || url.isLoopback();
    }

    /** One that shares this one's connections, and its name. */
    public Origin below(String path) {
        return new Below(this, path);
    }

    HttpCall callBelow(String path) {
        return new HttpCall(this, url.below(path), credentials, null, null);
    }

    /** Checks that a request may go to this hop, and says through which proxy. */
    Optional<Url> admit(Url hop) throws Fault, AddressPolicy.Forbidden {
        if (requestPolicy.staysSecure()
                && url.scheme().equals("https")
                && !hop.scheme().equals("https")) {
            throw new AddressPolicy.Forbidden("a redirect from https to plain HTTP");
        }
        if (!(requestPolicy.ofTheCluster() && hop.isSameSite(url))) {
            policy.checkListed(hop);
        }
        Optional<Url> proxy = proxies.of(hop);
        String endpoint = hop.host() + ":" + hop.port();
        if (proxy.isPresent() && !checkedBehindProxy.contains(endpoint)) {
            policy.checkBehindProxy(hop);
            checkedBehindProxy.add(endpoint);
        }
        return proxy;
    }

    String accept() {
        return requestPolicy.accept();
    }

    synchronized CloseableHttpClient client() {
        if (client == null) {
            client = clients.get();
        }
        return client;
    }

    @Override
    public synchronized void close() {
        if (client != null) {
            client.close(CloseMode.IMMEDIATE);
            client = null;
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof HttpOrigin origin && url.equals(origin.url) && credentials.equals(origin.credentials);
    }

    @Override
    public int hashCode() {
        return Objects.hash(url, credentials);
    }

    private record Below(HttpOrigin above, String path) implements Origin {
        @Override
        public String name() {
            return above.name();
        }

        @Override
        public Call call(@Nullable Range range, @Nullable Version unless) {
            return new HttpCall(above, above.url.below(path), above.credentials, range, unless);
        }

        @Override
        public void close() {
            above.close();
        }
    }
}
