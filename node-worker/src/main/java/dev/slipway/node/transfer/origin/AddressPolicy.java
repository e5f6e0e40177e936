package dev.slipway.node.transfer.origin;

import dev.slipway.trust.HostPattern;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.hc.client5.http.DnsResolver;

/**
 * Where a node may fetch from: never a link-local address, where clouds hand out a machine's credentials, and only the
 * listed hosts if there is a list. It is the HTTP client's resolver, so the address checked is the address used.
 */
final class AddressPolicy implements DnsResolver {

    /** 169.254.0.0/16 inside IPv6 (compatible, mapped and NAT64), and the one metadata address that is not link-local. */
    private static final Pattern LINK_LOCAL_IN_DISGUISE =
            Pattern.compile("(0{24}|0{20}ffff|0064ff9b0{16})a9fe....|fd000ec20{20}0254");

    /** 127.0.0.0/8 and 0.0.0.0, also mapped into IPv6, and ::1 and ::. */
    private static final Pattern LOOPBACK = Pattern.compile("(0{20}ffff)?(7f.{6}|0{8})|0{31}[01]");

    /** What C takes for an IPv4 address, such as 0x7f.1 or 0177.0.0.1. Java refuses the first and misreads the second. */
    private static final Pattern NUMERIC = Pattern.compile("(0x\\p{XDigit}*|\\d+)(\\.(0x\\p{XDigit}*|\\d+)){0,3}\\.?");

    private final List<HostPattern> allowed;
    private final Resolver resolver;

    /** Whether a host and port may be on the node's loopback. */
    private final Predicate<Url> mayBeLoopback;

    AddressPolicy(List<String> allowedHosts, Resolver resolver) {
        this(
                allowedHosts.stream()
                        .filter(entry -> !entry.isBlank())
                        .map(HostPattern::parse)
                        .toList(),
                resolver,
                url -> true);
    }

    private AddressPolicy(List<HostPattern> allowed, Resolver resolver, Predicate<Url> mayBeLoopback) {
        this.allowed = allowed;
        this.resolver = resolver;
        this.mayBeLoopback = mayBeLoopback;
    }

    /** Leaves the node's proxies, and the hosts that are listed. A wildcard lists none, since any name may lead there. */
    AddressPolicy withoutLoopback(Proxies proxies) {
        return new AddressPolicy(
                allowed,
                resolver,
                url -> proxies.includes(url)
                        || allowed.stream()
                                .anyMatch(pattern -> !pattern.isWildcard() && pattern.matches(url.host(), url.port())));
    }

    void checkListed(Url url) throws Forbidden {
        if (!allowed.isEmpty() && allowed.stream().noneMatch(pattern -> pattern.matches(url.host(), url.port()))) {
            throw new Forbidden("the host " + url.host() + ", which is not in slipway.node.transfer.allowed-hosts");
        }
    }

    /** A proxy resolves names itself. One that the node cannot resolve within a second is left to the proxy's rules. */
    void checkBehindProxy(Url url) throws Forbidden {
        String host = url.host();
        if (NUMERIC.matcher(host).matches() && HostPattern.literal(host).isEmpty()) {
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
        if (addresses.stream().anyMatch(AddressPolicy::isLoopback) && !mayBeLoopback.test(url)) {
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
            String hex = HexFormat.of().formatHex(address.getAddress());
            if (address.isLinkLocalAddress()
                    || LINK_LOCAL_IN_DISGUISE.matcher(hex).matches()) {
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

    private static boolean isLoopback(InetAddress address) {
        return LOOPBACK.matcher(HexFormat.of().formatHex(address.getAddress())).matches();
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
