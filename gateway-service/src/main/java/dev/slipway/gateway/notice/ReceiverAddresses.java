package dev.slipway.gateway.notice;

import dev.slipway.trust.AddressRules;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.hc.client5.http.DnsResolver;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;

/** Holds receivers to the rules for downloads. It is the HTTP client's resolver, so the address checked is the address used. */
@Component
final class ReceiverAddresses implements DnsResolver {
    private static final String SETTING = "slipway.gateway.notifications.allowed-hosts";

    /** Of this type because a resolver may throw no other. */
    static final class Forbidden extends UnknownHostException {
        private static final long serialVersionUID = 1;

        Forbidden(String reason) {
            super(reason);
        }
    }

    private final AddressRules rules;
    private final boolean loopbackIsOpen;

    /** @param runsProcesses whether whoever may deploy can reach this machine's loopback anyway */
    ReceiverAddresses(NoticeSettings settings, @Value("${slipway.node.allow-processes:false}") boolean runsProcesses) {
        rules = AddressRules.of(settings.allowedHosts());
        loopbackIsOpen = runsProcesses;
    }

    @Override
    public List<InetSocketAddress> resolve(String name, int port) throws UnknownHostException {
        String host = name.replaceAll("[\\[\\]]", "").toLowerCase(Locale.ROOT);
        if (!rules.allows(host, port)) {
            throw new Forbidden("the host " + host + " is not in " + SETTING);
        } else if (AddressRules.isAmbiguous(host)) {
            throw new Forbidden("programs read the address " + host + " in different ways");
        }
        List<InetAddress> addresses = List.of(resolve(host));
        if (!loopbackIsOpen && !rules.names(host, port) && addresses.stream().anyMatch(AddressRules::isLoopback)) {
            throw new Forbidden("the host " + host
                    + " is on the gateway's loopback, which needs an entry of its own in " + SETTING);
        }
        return addresses.stream()
                .map(address -> new InetSocketAddress(address, port))
                .toList();
    }

    @Override
    public InetAddress[] resolve(String host) throws UnknownHostException {
        InetAddress[] addresses = InetAddress.getAllByName(host);
        if (Stream.of(addresses).anyMatch(AddressRules::isLinkLocal)) {
            throw new Forbidden("the host " + host + " has a link-local address, to which nothing is ever sent");
        }
        return addresses;
    }

    @Override
    public String resolveCanonicalHostname(String host) {
        return host;
    }
}
