package dev.slipway.node.driver.vm;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Set;

/**
 * Decides which Ethernet frames of a guest go on to libslirp, QEMU's address translation, so that the guest reaches the
 * node's loopback only on the given ports, and the cloud's metadata service not at all.
 *
 * <p>libslirp turns the gateway's address and broadcasts into the node's loopback. It also connects to whatever other
 * address a packet names, and a guest's root can name 127.0.0.1.
 *
 * @param ipv4Ports open at 10.0.2.2, which stands for 127.0.0.1
 * @param ipv6Ports open at fec0::2, which stands for ::1
 * @param udpServers the guest's forwarded UDP ports, which may answer clients on the node
 */
record FrameFilter(Set<Integer> ipv4Ports, Set<Integer> ipv6Ports, Set<Integer> udpServers, UdpClients clients) {

    private static final int ETHERNET_HEADER = 14;
    private static final int IPV6_HEADER = 40;

    private static final int ARP = 0x0806;
    private static final int IPV4 = 0x0800;
    private static final int IPV6 = 0x86dd;

    private static final int ICMP = 1;
    private static final int TCP = 6;
    private static final int UDP = 17;
    private static final int ICMPV6 = 58;

    private static final int FRAGMENT_BITS = 0x3fff;
    private static final int FRAGMENT_OFFSET = 0x1fff;
    private static final int SYN = 0x02;
    private static final int ACK = 0x10;

    private static final int DNS_PORT = 53;
    private static final int DHCP_PORT = 67;

    /** 169.254.0.0/16. */
    private static final String LINK_LOCAL = "a9fe";

    /** 64:ff9b::/96, which an IPv4 address follows. */
    private static final String NAT64 = "0064ff9b0000000000000000";

    private enum Destination {
        GATEWAY,
        NAME_SERVER,
        BROADCAST,
        /** Where clouds hand out the node's credentials. Some have their resolvers there too. */
        METADATA,
        /** Another way to the node's loopback, which nothing needs. */
        CLOSED,
        ELSEWHERE
    }

    /** Of a frame on its way to the guest. */
    void watch(byte[] frame) {
        try {
            ByteBuffer packet = from(ByteBuffer.wrap(frame), ETHERNET_HEADER);
            ByteBuffer segment = from(packet, (packet.get(0) & 0x0f) * 4);
            if (unsignedShort(ByteBuffer.wrap(frame), 12) == IPV4
                    && packet.get(9) == UDP
                    && (packet.getShort(6) & FRAGMENT_OFFSET) == 0
                    && ipv4Destination(hex(packet, 12, 4)) == Destination.GATEWAY
                    && udpServers.contains(port(segment))) {
                clients.heard(unsignedShort(segment, 0));
            }
        } catch (IndexOutOfBoundsException cutShort) {
            // It is no call.
        }
    }

    boolean passes(byte[] frame) throws InterruptedException {
        try {
            ByteBuffer ethernet = ByteBuffer.wrap(frame);
            return switch (unsignedShort(ethernet, 12)) {
                case ARP -> true;
                case IPV4 -> passesIpv4(from(ethernet, ETHERNET_HEADER));
                case IPV6 -> passesIpv6(from(ethernet, ETHERNET_HEADER));
                default -> false;
            };
        } catch (IndexOutOfBoundsException cutShort) {
            return false;
        }
    }

    private boolean passesIpv4(ByteBuffer packet) throws InterruptedException {
        Destination destination = ipv4Destination(hex(packet, 16, 4));
        // Another fragment could overwrite the port that this one shows.
        if ((packet.getShort(6) & FRAGMENT_BITS) != 0) {
            return destination == Destination.ELSEWHERE;
        }
        int protocol = packet.get(9);
        ByteBuffer segment = from(packet, (packet.get(0) & 0x0f) * 4);
        // libslirp answers these itself.
        boolean dhcp = (destination == Destination.GATEWAY || destination == Destination.BROADCAST)
                && protocol == UDP
                && port(segment) == DHCP_PORT;
        boolean answer = destination == Destination.GATEWAY
                && protocol == UDP
                && udpServers.contains(unsignedShort(segment, 0))
                && clients.has(port(segment));
        return dhcp || answer || allows(destination, protocol, segment, ipv4Ports);
    }

    /** libslirp reads no extension headers. */
    private boolean passesIpv6(ByteBuffer packet) {
        return allows(ipv6Destination(hex(packet, 24, 16)), packet.get(6), from(packet, IPV6_HEADER), ipv6Ports);
    }

    private static boolean allows(Destination destination, int protocol, ByteBuffer segment, Set<Integer> open) {
        boolean icmp = protocol == ICMP || protocol == ICMPV6;
        return switch (destination) {
            case ELSEWHERE -> true;
            case CLOSED -> false;
            case BROADCAST -> protocol == ICMPV6;
            case NAME_SERVER -> icmp || isDns(protocol, segment);
            case METADATA -> isDns(protocol, segment);
            // The gateway is also where clients on the node seem to be, and those must get their answers.
            case GATEWAY ->
                icmp
                        || (protocol == TCP && (!opensConnection(segment) || open.contains(port(segment))))
                        || (protocol == UDP && open.contains(port(segment)));
        };
    }

    private static Destination ipv4Destination(String address) {
        if (address.startsWith(LINK_LOCAL)) {
            return Destination.METADATA;
        }
        return switch (address) {
            case "0a000202" -> Destination.GATEWAY;
            case "0a000203" -> Destination.NAME_SERVER;
            case "ffffffff" -> Destination.BROADCAST;
            // 127.0.0.0/8, 0.0.0.0/8, and the rest of 10.0.2.0/24, which an older libslirp treats as the gateway.
            default -> closedIfWithin(address, "7f", "00", "0a0002");
        };
    }

    private static Destination ipv6Destination(String address) {
        if (address.startsWith(NAT64 + LINK_LOCAL)) {
            return Destination.METADATA;
        }
        return switch (address) {
            case "fd000ec2000000000000000000000254" -> Destination.METADATA;
            case "fec00000000000000000000000000002" -> Destination.GATEWAY;
            case "fec00000000000000000000000000003" -> Destination.NAME_SERVER;
            case "ff020000000000000000000000000001" -> Destination.BROADCAST;
            // ::/64, which has ::1 and IPv4's addresses, and the rest of fec0::/64.
            default -> closedIfWithin(address, "0000000000000000", "fec0000000000000");
        };
    }

    private static Destination closedIfWithin(String address, String... prefixes) {
        for (String prefix : prefixes) {
            if (address.startsWith(prefix)) {
                return Destination.CLOSED;
            }
        }
        return Destination.ELSEWHERE;
    }

    private static boolean isDns(int protocol, ByteBuffer segment) {
        return (protocol == TCP || protocol == UDP) && port(segment) == DNS_PORT;
    }

    private static boolean opensConnection(ByteBuffer segment) {
        return (segment.get(13) & (SYN | ACK)) == SYN;
    }

    private static int port(ByteBuffer segment) {
        return unsignedShort(segment, 2);
    }

    private static int unsignedShort(ByteBuffer bytes, int offset) {
        return Short.toUnsignedInt(bytes.getShort(offset));
    }

    private static ByteBuffer from(ByteBuffer bytes, int offset) {
        return bytes.slice(offset, bytes.limit() - offset);
    }

    private static String hex(ByteBuffer bytes, int offset, int length) {
        byte[] part = new byte[length];
        bytes.get(offset, part);
        return HexFormat.of().formatHex(part);
    }
}
