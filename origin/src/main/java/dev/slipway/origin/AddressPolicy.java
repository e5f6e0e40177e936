package dev.slipway.origin;

import dev.slipway.trust.AddressRules;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import org.apache.hc.client5.http.DnsResolver;

/** Holds a node's downloads to the {@link AddressRules}. It is the HTTP client's resolver, so the address checked is the address used. */
final class AddressPolicy implements DnsResolver {

    private final AddressRules allowed;
    private final Resolver resolver;

    /** Whether a host and port may be on the node's loopback. */
    private final Predicate<Url> mayBeLoopback;

    AddressPolicy(List<String> allowedHosts, Resolver resolver) {
        this(AddressRules.of(allowedHosts), resolver, url -> true);
    }

    private AddressPolicy(AddressRules allowed, Resolver resolver, Predicate<Url> mayBeLoopback) {
        this.allowed = allowed;
        this.resolver = resolver;
        this.mayBeLoopback = mayBeLoopback;
    }

    /** Leaves the node's proxies, and the hosts that are listed by name. */
    AddressPolicy withoutLoopback(Proxies proxies) {
        return new AddressPolicy(
                allowed, resolver, url -> proxies.includes(url) || allowed.names(url.host(), url.port()));
    }

    void checkListed(Url url) throws Forbidden {
        if (!allowed.allows(url.host(), url.port())) {
            throw new Forbidden("the host " + url.host() + ", which is not in slipway.node.transfer.allowed-hosts");
        }
    }

    /** A proxy resolves names itself. One that the node cannot resolve within a second is left to the proxy's rules. */
    void checkBehindProxy(Url url) throws Forbidden {
        String host = url.host();
        if (AddressRules.isAmbiguous(host)) {
            throw new Forbidden("the address " + host + ", which programs read in different ways");
        }
        var lookup = new FutureTask<>(() -> addressesOf(url));
        var thread = new Thread(lookup, "transfer-lookup");
        thread.setDaemon(true);
        thread.start();
        try {
            lookup.get(1, TimeUnit.SECONDS);
        } catch (ExecutionException | TimeoutException e) {
            if (e.getCause() instanceof Forbidden forbidden) {
                throw forbidden;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Forbidden("no time to check the address of " + host);
        }
    }

    List<InetAddress> addressesOf(Url url) throws UnknownHostException {
        List<InetAddress> addresses = List.of(resolve(url.host()));
        if (addresses.stream().anyMatch(AddressRules::isLoopback) && !mayBeLoopback.test(url)) {
            throw new Forbidden(
                    "the host " + url.host()
                            + " on the node's loopback, which needs an entry of its own in slipway.node.transfer.allowed-hosts");
        }
        return addresses;
    }

    /** This is the one that the HTTP client calls. */
    @Override
    public List<InetSocketAddress> resolve(String host, int port) throws UnknownHostException {
        return addressesOf(new Url("http", null, host, port, "/")).stream()
                .map(address -> new InetSocketAddress(address, port))
                .toList();
    }

    @Override
    public InetAddress[] resolve(String host) throws UnknownHostException {
        InetAddress[] addresses = resolver.resolve(host);
        for (InetAddress address : addresses) {
            if (AddressRules.isLinkLocal(address)) {
                throw new Forbidden(
                        "the link-local address " + address.getHostAddress() + ", from which a node never fetches");
            }
        }
        return addresses;
    }

    @Override
    public String resolveCanonicalHostname(String host) {
        return host;
    }

    interface Resolver {
        InetAddress[] resolve(String host) throws UnknownHostException;
    }

    /** Of this type because a resolver may throw no other. */
    static final class Forbidden extends UnknownHostException {

        private final String reason;

        Forbidden(String reason) {
            super(reason);
            this.reason = reason;
        }

        String reason() {
            return reason;
        }
    }
}
