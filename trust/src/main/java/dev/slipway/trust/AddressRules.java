package dev.slipway.trust;

import java.net.InetAddress;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Where Slipway connects because a user has named the place: never to a link-local address, where clouds hand out a machine's
 * credentials, and only to the listed hosts if there is a list.
 */
public record AddressRules(List<HostPattern> allowed) {

    /** 169.254.0.0/16 inside IPv6 (compatible, mapped and NAT64), and the one metadata address that is not link-local. */
    private static final Pattern LINK_LOCAL_IN_DISGUISE =
            Pattern.compile("(0{24}|0{20}ffff|0064ff9b0{16})a9fe....|fd000ec20{20}0254");

    /** 127.0.0.0/8 and 0.0.0.0, also mapped into IPv6, and ::1 and ::. */
    private static final Pattern LOOPBACK = Pattern.compile("(0{20}ffff)?(7f.{6}|0{8})|0{31}[01]");

    /** What C takes for an IPv4 address, such as 0x7f.1 or 0177.0.0.1. Java refuses the first and misreads the second. */
    private static final Pattern NUMERIC = Pattern.compile("(0x\\p{XDigit}*|\\d+)(\\.(0x\\p{XDigit}*|\\d+)){0,3}\\.?");

    public static AddressRules of(List<String> allowedHosts) {
        return new AddressRules(allowedHosts.stream()
                .filter(entry -> !entry.isBlank())
                .map(HostPattern::parse)
                .toList());
    }

    public boolean allows(String host, int port) {
        return allowed.isEmpty() || allowed.stream().anyMatch(pattern -> pattern.matches(host, port));
    }

    /** What it takes to be on the loopback where that is closed. A wildcard will not do, since any name may lead there. */
    public boolean names(String host, int port) {
        return allowed.stream().anyMatch(pattern -> !pattern.isWildcard() && pattern.matches(host, port));
    }

    /** Whether it is an address that programs read in different ways. */
    public static boolean isAmbiguous(String host) {
        return NUMERIC.matcher(host).matches() && HostPattern.literal(host).isEmpty();
    }

    public static boolean isLinkLocal(InetAddress address) {
        return address.isLinkLocalAddress()
                || LINK_LOCAL_IN_DISGUISE
                        .matcher(HexFormat.of().formatHex(address.getAddress()))
                        .matches();
    }

    public static boolean isLoopback(InetAddress address) {
        return LOOPBACK.matcher(HexFormat.of().formatHex(address.getAddress())).matches();
    }
}
