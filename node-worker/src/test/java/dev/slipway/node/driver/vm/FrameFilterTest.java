package dev.slipway.node.driver.vm;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The frames are only arrays, and are sent nowhere. */
class FrameFilterTest {

    private final FrameFilter filter = new FrameFilter(Set.of(5432), Set.of(6379), Set.of(5353), new UdpClients());

    enum Packet {
        SYN(6, 0x02),
        SYN_ACK(6, 0x12),
        ACK(6, 0x10),
        UDP(17, 0),
        PING(1, 0),
        ICMPV6(58, 0);

        final int protocol;
        final int flags;

        Packet(int protocol, int flags) {
            this.protocol = protocol;
            this.flags = flags;
        }
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            SYN,     10.0.2.2,        5432
            UDP,     10.0.2.2,        5432
            SYN,     fec0::2,         6379
            SYN_ACK, 10.0.2.2,        40000
            ACK,     10.0.2.2,        40000
            PING,    10.0.2.2,        0
            UDP,     255.255.255.255, 67
            UDP,     10.0.2.2,        67
            UDP,     10.0.2.3,        53
            SYN,     10.0.2.3,        53
            UDP,     fec0::3,         53
            ICMPV6,  fec0::2,         0
            ICMPV6,  ff02::1:ff00:2,  0
            SYN,     203.0.113.7,     9092
            UDP,     10.0.3.2,        123
            SYN,     2001:db8::1,     443
            """)
    void dependenciesAnswersNamesLeasesAndOtherHostsPass(Packet packet, String host, int port) throws Exception {
        assertThat(filter.passes(frame(packet, host, port, 0))).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"5353, 40000, true", "5353, 40001, false", "5354, 40000, false"})
    void onlyAForwardedUdpPortAnswersAndOnlyAClient(int source, int port, boolean passes) throws Exception {
        byte[] call = frame(Packet.UDP, "10.0.2.15", 5353, 0);
        ByteBuffer.wrap(call).putInt(26, 0x0a000202).putShort(34, (short) 40_000);
        filter.watch(call);
        byte[] frame = frame(Packet.UDP, "10.0.2.2", port, 0);
        ByteBuffer.wrap(frame).putShort(34, (short) source);

        assertThat(filter.passes(frame)).isEqualTo(passes);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            SYN,  10.0.2.2,         9092
            SYN,  10.0.2.2,         6379
            SYN,  fec0::2,          5432
            UDP,  10.0.2.2,         9092
            UDP,  fec0::2,          67
            SYN,  10.0.2.3,         9092
            SYN,  10.0.2.4,         5432
            SYN,  fec0::4,          6379
            SYN,  255.255.255.255,  67
            UDP,  255.255.255.255,  8125
            UDP,  ff02::1,          8125
            SYN,  127.0.0.1,        5432
            UDP,  127.0.0.53,       53
            PING, 127.0.0.1,        0
            SYN,  0.0.0.0,          9092
            SYN,  ::1,              9092
            SYN,  ::,               9092
            SYN,  ::ffff:127.0.0.1, 9092
            """)
    void noOtherWayToTheNodesLoopbackPasses(Packet packet, String host, int port) throws Exception {
        assertThat(filter.passes(frame(packet, host, port, 0))).isFalse();
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            SYN,  169.254.169.254,    80,  false
            SYN,  169.254.0.1,        443, false
            UDP,  169.254.255.254,    123, false
            PING, 169.254.169.254,    53,  false
            SYN,  fd00:ec2::254,      80,  false
            SYN,  64:ff9b::a9fe:a9fe, 80,  false
            UDP,  169.254.169.254,    53,  true
            SYN,  169.254.169.253,    53,  true
            UDP,  fd00:ec2::254,      53,  true
            SYN,  169.253.255.255,    80,  true
            SYN,  169.255.0.0,        80,  true
            SYN,  fd00:ec2::253,      80,  true
            SYN,  64:ff9b::cb00:7107, 80,  true
            """)
    void onlyDnsPassesToWhereCloudsKeepTheirMetadata(Packet packet, String host, int port, boolean passes)
            throws Exception {
        assertThat(filter.passes(frame(packet, host, port, 0))).isEqualTo(passes);
    }

    @Test
    void thePortIsReadBehindTheOptionsOfIpv4() throws Exception {
        assertThat(filter.passes(frame(Packet.SYN, "10.0.2.2", 5432, 8))).isTrue();
        assertThat(filter.passes(frame(Packet.SYN, "10.0.2.2", 9092, 8))).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"10.0.2.2, false", "169.254.169.254, false", "203.0.113.7, true"})
    void aFragmentPassesOnlyToAnotherHost(String host, boolean passes) throws Exception {
        byte[] frame = frame(Packet.SYN, host, 5432, 0);
        frame[20] = 0x20;

        assertThat(filter.passes(frame)).isEqualTo(passes);
    }

    @Test
    void aFrameThatIsCutShortOrOfAnotherKindIsDropped() throws Exception {
        byte[] frame = frame(Packet.SYN, "10.0.2.2", 5432, 0);
        for (int length = 0; length < 48; length++) {
            assertThat(filter.passes(Arrays.copyOf(frame, length))).isFalse();
        }

        ByteBuffer.wrap(frame).putShort(12, (short) 0x8100);
        assertThat(filter.passes(frame)).isFalse();
    }

    private static byte[] frame(Packet packet, String host, int port, int optionBytes) throws UnknownHostException {
        byte[] address = InetAddress.getByName(host).getAddress();
        ByteBuffer frame = ByteBuffer.allocate(100);
        int segment;
        if (host.contains(":")) {
            segment = 54;
            // Java gives a mapped address as four bytes.
            frame.putShort(12, (short) 0x86dd)
                    .put(20, (byte) packet.protocol)
                    .putShort(48, (short) 0xffff)
                    .put(segment - address.length, address);
        } else {
            segment = 34 + optionBytes;
            frame.putShort(12, (short) 0x0800)
                    .put(14, (byte) (0x45 + optionBytes / 4))
                    .put(23, (byte) packet.protocol)
                    .put(30, address);
        }
        return frame.putShort(segment + 2, (short) port)
                .put(segment + 13, (byte) packet.flags)
                .array();
    }
}
