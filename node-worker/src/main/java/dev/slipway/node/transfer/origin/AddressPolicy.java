package dev.slipway.node.transfer.origin;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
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

    private final List<HostPattern> allowed;
    private final Resolver resolver;

    AddressPolicy(List<String> allowedHosts, Resolver resolver) {
        this.allowed = allowedHosts.stream()
                .filter(entry -> !entry.isBlank())
                .map(HostPattern::parse)
                .toList();
        this.resolver = resolver;
    }

    void checkListed(Url url) throws Forbidden {
        if (!allowed.isEmpty() && allowed.stream().noneMatch(pattern -> pattern.matches(url))) {
            throw new Forbidden("the host " + url.host() + ", which is not in slipway.node.transfer.allowed-hosts");
        }
    }

    /** A proxy resolves names itself. One that the node cannot resolve within a second is left to the proxy's rules. */
    void checkBehindProxy(String host) throws Forbidden {
        var lookup = new FutureTask<>(() -> resolve(host));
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
