package dev.slipway.trust;

import java.math.BigInteger;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An entry in a list of hosts: {@code *}, a name, {@code *.name} or {@code .name} for what is below it, an address, or
 * a block such as {@code 10.0.0.0/8}. A name or an address may have a port. Matching never looks a name up.
 *
 * @param port -1 for any
 */
public record HostPattern(String host, int port) {

    private static final Pattern WITH_PORT = Pattern.compile("(\\[.*]|[^:]*):(\\d{1,5})");
    /** What Java reads as an address or refuses, and never looks up. */
    private static final Pattern ADDRESS =
            Pattern.compile("((25[0-5]|2[0-4]\\d|1?\\d?\\d)(\\.(?!$)|$)){4}|[0-9a-fA-F]*:[0-9a-fA-F:.]*");

    private static final Pattern BLOCK = Pattern.compile("(.+)/(\\d{1,3})");

    public static HostPattern parse(String entry) {
        String text = entry.strip().toLowerCase(Locale.ROOT);
        Matcher withPort = WITH_PORT.matcher(text);
        boolean hasPort = withPort.matches();
        String host = (hasPort ? withPort.group(1) : text).replaceAll("[\\[\\]]|^\\*(?=\\.)", "");
        return new HostPattern(host, hasPort ? Integer.parseInt(withPort.group(2)) : -1);
    }

    public boolean matches(String name, int itsPort) {
        if (port >= 0 && port != itsPort) {
            return false;
        }
        Matcher block = BLOCK.matcher(host);
        if (block.matches()) {
            return isInBlock(name, block.group(1), Integer.parseInt(block.group(2)));
        }
        return host.equals("*") || (host.startsWith(".") ? name.endsWith(host) : name.equals(host));
    }

    public boolean isWildcard() {
        return host.equals("*") || host.startsWith(".");
    }

    /** As {@code no_proxy} is read: a name stands for itself and for what is below it, with or without a dot. */
    boolean matchesDomain(String name, int itsPort) {
        String domain = host.startsWith(".") ? host.substring(1) : host;
        return new HostPattern(domain, port).matches(name, itsPort)
                || new HostPattern("." + domain, port).matches(name, itsPort);
    }

    public static Optional<InetAddress> literal(String host) {
        try {
            return ADDRESS.matcher(host).matches() ? Optional.of(InetAddress.getByName(host)) : Optional.empty();
        } catch (UnknownHostException malformed) {
            return Optional.empty();
        }
    }

    private static boolean isInBlock(String host, String network, int prefixBits) {
        byte[] address = literal(host).map(InetAddress::getAddress).orElseGet(() -> new byte[0]);
        byte[] base = literal(network).map(InetAddress::getAddress).orElseGet(() -> new byte[1]);
        int hostBits = base.length * Byte.SIZE - prefixBits;
        return address.length == base.length
                && new BigInteger(1, address).shiftRight(hostBits).equals(new BigInteger(1, base).shiftRight(hostBits));
    }
}
