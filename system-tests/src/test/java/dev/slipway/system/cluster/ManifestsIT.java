package dev.slipway.system.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Each way to deploy, as the archive has it, before the tool that it is written for. */
@Order(1)
class ManifestsIT {

    private final Path folder = Program.newFolder("manifests");

    @Test
    void composeAcceptsItsFileAndFindsAllThatItMounts() {
        JsonNode services = ComposeIT.config(folder).path("services");

        assertThat(services.findValues("source"))
                .map(source -> Path.of(source.asString()))
                .filteredOn(Path::isAbsolute)
                .isNotEmpty()
                .allSatisfy(file -> assertThat(file).isRegularFile());
        JsonNode build = services.at("/gateway/build");
        assertThat(Path.of(
                        build.path("context").asString(),
                        build.path("dockerfile").asString()))
                .isRegularFile();
        assertThat(services.findValues("ports"))
                .flatMap(ports -> ports.valueStream().toList())
                .isNotEmpty()
                .allSatisfy(port -> assertThat(port.path("host_ip").asString()).isEqualTo("127.0.0.1"));
    }

    @Test
    void prometheusAcceptsItsSettingsUnderCompose() {
        Command.of(folder, "promtool")
                .run("check", "config", "--syntax-only", Program.installed("deploy/compose/prometheus.yaml"));
    }

    @Test
    void systemdHasNothingToSayAboutTheNodesUnit() {
        assertThat(Command.of(folder, "systemd-analyze")
                        .run("verify", "--man=no", Program.installed("deploy/systemd/slipway-node.service")))
                .doesNotContain("slipway-node.service");
    }

    /** The namespace asks for the restricted Pod Security level, and a warning counts as a failure. */
    @Test
    void aKubernetesApiServerAcceptsTheManifests() throws IOException {
        int port = Program.freePort();
        Files.writeString(folder.resolve("tokens.csv"), "a-token,admin,1,system:masters\n");
        Certificates certificates = Certificates.create();
        Command kubectl = Command.of(folder, "kubectl")
                .with(Map.of("KUBECONFIG", kubeconfig(port, certificates), "HOME", folder.toString()));
        Command apiServer = Command.of(folder, "kube-apiserver");
        String store = "http://127.0.0.1:" + Program.freePort();
        Run etcd = Command.of(folder, "etcd")
                .start(
                        "--listen-client-urls=" + store,
                        "--advertise-client-urls=" + store,
                        "--listen-peer-urls=http://127.0.0.1:" + Program.freePort());
        Run server = apiServer.start(
                "--etcd-servers=" + store,
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none",
                "--secure-port=" + port,
                "--tls-cert-file=" + certificates.certificate(),
                "--tls-private-key-file=" + certificates.key(),
                "--token-auth-file=tokens.csv",
                "--service-account-issuer=test",
                "--service-account-key-file=" + certificates.certificate(),
                "--service-account-signing-key-file=" + certificates.key(),
                "--service-cluster-ip-range=10.96.0.0/24");
        try {
            server.awaitOutput("Serving securely");
            server.awaitWhileAlive(
                    "it is ready",
                    () -> kubectl.start("get", "--raw=/readyz").awaitExit().exitCode() == 0);

            assertThat(kubectl.run(
                            "apply", "--warnings-as-errors", "--kustomize", Program.installed("deploy/kubernetes")))
                    .contains(
                            "deployment.apps/slipway-gateway created", "statefulset.apps/slipway-orchestrator created");
        } finally {
            List.of(server, etcd).forEach(Run::kill);
        }
    }

    private String kubeconfig(int port, Certificates certificates) throws IOException {
        return Files.writeString(folder.resolve("kubeconfig"), """
                        apiVersion: v1
                        kind: Config
                        clusters: [{name: test, cluster: {server: "https://127.0.0.1:%d", certificate-authority: "%s"}}]
                        users: [{name: test, user: {token: a-token}}]
                        contexts: [{name: test, context: {cluster: test, user: test}}]
                        current-context: test
                        """.formatted(port, certificates.ca()))
                .toString();
    }
}
