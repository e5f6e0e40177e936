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

/** A network namespace that stands for a machine. */
public final class Host {

    private final Process holder;
    private final boolean ownUsers;

    private Host(List<String> unshare, boolean ownUsers) {
        this.ownUsers = ownUsers;
        List<String> command = new ArrayList<>(unshare);
        command.addAll(List.of("sh", "-c", "PATH=$PATH:/usr/sbin; ip link set lo up && echo ready && exec cat"));
        holder = Unchecked.get(new ProcessBuilder(command).redirectErrorStream(true)::start);
        assertThat(Unchecked.get(holder.inputReader()::readLine)).isEqualTo("ready");
    }

    static Host withoutRoot() {
        return new Host(List.of("unshare", "--map-root-user", "--net"), true);
    }

    /** It has the machine's users, which containers need. */
    static Host asRoot() {
        return new Host(List.of("unshare", "--net"), false);
    }

    long pid() {
        return holder.pid();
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

    Host sibling() {
        return new Host(
                Stream.concat(entrance().stream(), Stream.of("unshare", "--net"))
                        .toList(),
                ownUsers);
    }

    private List<String> entrance() {
        String target = "--target=" + holder.pid();
        return ownUsers
                ? List.of("nsenter", target, "--user", "--net", "--preserve-credentials")
                : List.of("nsenter", target, "--net");
    }

    private Process enter(String... command) throws IOException {
        return new ProcessBuilder(
                        Stream.concat(entrance().stream(), Stream.of(command)).toList())
                .redirectErrorStream(true)
                .start();
    }

    void close() {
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
