package dev.slipway.node.driver.vm;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A program of its own, which runs QEMU as its child and so outlives the worker with it. QEMU's {@code
 * filter-redirector} writes each frame that the guest sends to standard output, after its length, and sends on only what
 * comes back on standard input. So a guest has no network without this program.
 *
 * <p>It and the classes that it uses may use nothing but the JDK.
 */
final class FrameRelay {

    /** The guest's network has an MTU of 1500. */
    private static final int MAX_FRAME_BYTES = 2048;

    private static final int MAX_QUEUED_FRAMES = 4096;

    /** A socket in the working folder, to which QEMU copies what goes to a guest that has UDP ports. */
    static final String MIRROR = "mirror";

    private interface Reader {
        void take(byte[] frame) throws InterruptedException;
    }

    private FrameRelay() {}

    /** @param arguments the open ports for IPv4 and for IPv6 and the guest's UDP ports, each with commas between, and then QEMU's command */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        var filter = new FrameFilter(ports(arguments[0]), ports(arguments[1]), ports(arguments[2]), new UdpClients());
        if (!filter.udpServers().isEmpty()) {
            watchMirror(filter);
        }
        Process qemu = new ProcessBuilder(List.of(arguments).subList(3, arguments.length))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        // QEMU does not read while it waits to write, so one thread that did both could wait for it for ever.
        BlockingQueue<byte[]> passed = new ArrayBlockingQueue<>(MAX_QUEUED_FRAMES);
        var sender = new Thread(() -> send(passed, qemu.getOutputStream()), "frame-sender");
        sender.setDaemon(true);
        sender.start();
        // As on any link, a frame is lost if the queue is full.
        receive(qemu.getInputStream(), frame -> {
            if (filter.passes(frame)) {
                passed.offer(frame);
            }
        });
        System.exit(qemu.waitFor());
    }

    private static void watchMirror(FrameFilter filter) throws IOException {
        Files.deleteIfExists(Path.of(MIRROR));
        ServerSocketChannel server =
                ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(MIRROR));
        var watcher = new Thread(
                () -> {
                    try (server;
                            SocketChannel fromQemu = server.accept()) {
                        receive(Channels.newInputStream(fromQemu), filter::watch);
                    } catch (IOException | InterruptedException ended) {
                        // QEMU is gone, and the program is about to follow.
                    }
                },
                "frame-watcher");
        watcher.setDaemon(true);
        watcher.start();
    }

    /** Returns when QEMU has ended. */
    private static void receive(InputStream fromQemu, Reader reader) throws IOException, InterruptedException {
        var in = new DataInputStream(new BufferedInputStream(fromQemu, 1 << 16));
        try {
            while (true) {
                int length = in.readInt();
                if (length > MAX_FRAME_BYTES) {
                    in.skipNBytes(length);
                    continue;
                }
                reader.take(in.readNBytes(length));
            }
        } catch (EOFException ended) {
            // Its exit code says why.
        }
    }

    private static void send(BlockingQueue<byte[]> passed, OutputStream toQemu) {
        try (var out = new DataOutputStream(toQemu)) {
            while (true) {
                byte[] frame = passed.take();
                out.writeInt(frame.length);
                out.write(frame);
                if (passed.isEmpty()) {
                    out.flush();
                }
            }
        } catch (IOException | InterruptedException ended) {
            // QEMU is gone, and the program is about to follow.
        }
    }

    private static Set<Integer> ports(String list) {
        return Stream.of(list.split(","))
                .filter(port -> !port.isEmpty())
                .map(Integer::valueOf)
                .collect(Collectors.toSet());
    }
}
