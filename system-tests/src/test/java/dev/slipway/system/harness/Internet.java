package dev.slipway.system.harness;

import static dev.slipway.system.harness.Patience.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Three hosts, each a network namespace: a server, and a far machine behind a router that does NAT and lets nothing in.
 * They need no root, reach nothing else, and end with this JVM.
 */
public final class Internet implements AutoCloseable {

    public static final String SERVER = "203.0.113.1";
    public static final String FAR = "192.168.77.2";

    private final Host server = new Host(List.of("unshare", "--map-root-user", "--net"));
    private final Host router = server.sibling();
    private final Host far = server.sibling();

    public Internet() {
        router.shell("""
                ip link add name wan type veth peer name eth0 netns %d
                ip link add name lan type veth peer name eth0 netns %d
                ip address add 203.0.113.2/24 dev wan; ip link set wan up
                ip address add 192.168.77.1/24 dev lan; ip link set lan up
                echo 1 > /proc/sys/net/ipv4/ip_forward
                iptables -t nat -A POSTROUTING -o wan -j MASQUERADE
                iptables -P FORWARD DROP
                iptables -A FORWARD -i lan -j ACCEPT
                iptables -A FORWARD -m conntrack --ctstate ESTABLISHED -j ACCEPT
                """.formatted(server.holder.pid(), far.holder.pid()));
        server.shell("ip address add " + SERVER + "/24 dev eth0; ip link set eth0 up");
        far.shell("""
                ip address add %s/24 dev eth0; ip link set eth0 up; ip route add default via 192.168.77.1
                iptables -P INPUT DROP
                iptables -A INPUT -i lo -j ACCEPT
                iptables -A INPUT -m conntrack --ctstate ESTABLISHED -j ACCEPT
                """.formatted(FAR));
    }

    public static void requirePossible() {
        Stream.of("ip", "iptables", "curl").forEach(Tools::find);
        Tools.require(
                Tools.succeeds("unshare", "--map-root-user", "--net", "true"),
                "Hosts of its own need `unshare --map-root-user --net`");
    }

    public Host server() {
        return server;
    }

    public Host far() {
        return far;
    }

    /** Nothing passes the router, and nobody is told. */
    public void blackhole() {
        router.shell("iptables -I FORWARD -j DROP");
    }

    public void mend() {
        router.shell("iptables -D FORWARD -j DROP");
    }

    /** The router gets another public address too. */
    public void moveFarTo(String address) {
        router.shell("ip address flush dev wan; ip address add 203.0.113.3/24 dev wan");
        far.shell("ip address flush dev eth0; ip address add " + address
                + "/24 dev eth0; ip route add default via 192.168.77.1");
    }

    @Override
    public void close() {
        Stream.of(server, router, far).forEach(Host::close);
    }

    public static final class Host {

        private final Process holder;

        private Host(List<String> unshare) {
            List<String> command = new ArrayList<>(unshare);
            command.addAll(List.of("sh", "-c", "PATH=$PATH:/usr/sbin; ip link set lo up && echo ready && exec cat"));
            holder = Unchecked.get(new ProcessBuilder(command).redirectErrorStream(true)::start);
            assertThat(Unchecked.get(holder.inputReader()::readLine)).isEqualTo("ready");
        }

        /** Starts Slipway there. */
        public Run start(Map<String, String> variables, Object... arguments) {
            ProcessBuilder command = Program.command(variables, List.of(arguments));
            command.command().addAll(0, entrance());
            command.environment()
                    .keySet()
                    .removeIf(name -> name.toLowerCase(Locale.ROOT).endsWith("_proxy"));
            return Run.of(command, Program.newFolder("host").resolve("output"));
        }

        /** Gives what the script prints. It must succeed. */
        public String shell(String script) {
            return Unchecked.get(() -> {
                Process shell = enter("sh", "-ec", "PATH=$PATH:/usr/sbin\n" + script);
                String output = new String(shell.getInputStream().readAllBytes(), UTF_8);
                assertThat(shell.waitFor()).as("%s: %s", script, output).isZero();
                return output;
            });
        }

        /** The body of a GET, or nothing if there is no answer. */
        public String get(String url, String token) {
            return Unchecked.get(() -> new String(
                    enter("curl", "-sf", "--noproxy", "*", "-m", "10", "--oauth2-bearer", token, url)
                            .getInputStream()
                            .readAllBytes(),
                    UTF_8));
        }

        /** All that its interface has sent and received, with the headers of Ethernet. */
        public long bytesOnTheWire() {
            String[] counts =
                    shell("grep eth0: /proc/net/dev").split(":")[1].strip().split("\\s+");
            return Long.parseLong(counts[0]) + Long.parseLong(counts[8]);
        }

        /** As a power cut does. */
        public void killEverything() {
            Path own = namespaceOf(holder.toHandle());
            List<ProcessHandle> all = ProcessHandle.allProcesses()
                    .filter(process -> process.pid() != holder.pid() && own.equals(namespaceOf(process)))
                    .toList();
            all.forEach(ProcessHandle::destroyForcibly);
            await("they have ended").until(() -> all.stream().noneMatch(process -> own.equals(namespaceOf(process))));
        }

        private Host sibling() {
            return new Host(Stream.concat(entrance().stream(), Stream.of("unshare", "--net"))
                    .toList());
        }

        private List<String> entrance() {
            return List.of(
                    "nsenter", "--target", Long.toString(holder.pid()), "--user", "--net", "--preserve-credentials");
        }

        private Process enter(String... command) throws IOException {
            return new ProcessBuilder(Stream.concat(entrance().stream(), Stream.of(command))
                            .toList())
                    .redirectErrorStream(true)
                    .start();
        }

        private void close() {
            killEverything();
            holder.destroyForcibly();
        }

        private static Path namespaceOf(ProcessHandle process) {
            try {
                return Files.readSymbolicLink(Path.of("/proc/" + process.pid() + "/ns/net"));
            } catch (IOException goneOrAnotherUsers) {
                return Path.of("");
            }
        }
    }
}
