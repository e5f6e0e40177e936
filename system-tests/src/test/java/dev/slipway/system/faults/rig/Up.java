package dev.slipway.system.faults.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.embedded.Login;
import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.UpFolder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/** One {@code slipway up}. It goes by the name of its node, which shares its faults. */
final class Up implements ControlPlane {

    private static final String NODE = "local";

    private final int port = Program.freePort();
    private final Path data;
    private final Member member;
    private volatile String token;

    Up(Path folder) {
        Path own = folder.resolve("up");
        data = own.resolve("data");
        member = new Member(
                NODE,
                own,
                Program.command(
                        Rig.JAVA,
                        List.of(
                                "up",
                                "--data",
                                data,
                                "--port",
                                port,
                                Rig.NODE_TIMEOUT,
                                "--slipway.node.allow-containers=false",
                                "--slipway.node.use-cgroups=false")),
                () -> Rig.answers(port, "/actuator/health/readiness") && Files.exists(folder().connectionFile()));
    }

    @Override
    public List<Member> members() {
        return List.of(member);
    }

    @Override
    public List<Member> gateways() {
        return members();
    }

    @Override
    public List<Integer> gatewayPorts() {
        return List.of(port);
    }

    @Override
    public List<String> ownNodes() {
        return List.of(NODE);
    }

    @Override
    public String token() {
        if (token == null) {
            token = folder().connection().required("token").asString();
        }
        return token;
    }

    @Override
    public Map<String, Object> kafkaSettings() {
        return folder().kafkaSettings(Map.of());
    }

    @Override
    public Api registryApi() {
        Login owner = folder().owner();
        byte[] login = (owner.username() + ":" + owner.password()).getBytes(UTF_8);
        return new Api(folder().connection().required("schemaRegistry").asString())
                .withHeader("Authorization", "Basic " + Base64.getEncoder().encodeToString(login));
    }

    @Override
    public void keepDataOnSmallDisks() {
        member.keepDataOnDiskOf(2048);
    }

    @Override
    public void close() {
        member.close();
    }

    private UpFolder folder() {
        return new UpFolder(member.fromOutside(data));
    }
}
