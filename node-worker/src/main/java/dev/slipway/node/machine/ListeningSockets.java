package dev.slipway.node.machine;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/** The machine's TCP sockets that listen, as Linux lists them. */
final class ListeningSockets {

    private static final String LISTEN = "0A";
    private static final int WORD_DIGITS = 8;

    private ListeningSockets() {}

    static Map<Integer, List<InetAddress>> byPort() throws IOException {
        Map<Integer, List<InetAddress>> addresses = new HashMap<>();
        for (Path table : List.of(Path.of("/proc/net/tcp"), Path.of("/proc/net/tcp6"))) {
            for (String line : Files.exists(table) ? Files.readAllLines(table) : List.<String>of()) {
                String[] fields = line.strip().split("[ :]+", -1);
                if (fields[5].equals(LISTEN)) {
                    addresses
                            .computeIfAbsent(HexFormat.fromHexDigits(fields[2]), port -> new ArrayList<>())
                            .add(address(fields[1]));
                }
            }
        }
        return addresses;
    }

    /** Written as 32-bit words in the machine's byte order. */
    private static InetAddress address(String hex) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(hex.length() / 2).order(ByteOrder.nativeOrder());
        for (int at = 0; at < hex.length(); at += WORD_DIGITS) {
            bytes.putInt(HexFormat.fromHexDigits(hex, at, at + WORD_DIGITS));
        }
        return InetAddress.getByAddress(bytes.array());
    }
}
