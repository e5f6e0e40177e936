package dev.slipway.gateway;

import dev.slipway.schemas.status.NodeState;
import dev.slipway.schemas.topic.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.springframework.util.FileSystemUtils;

/** Two gateways on one cluster with one node, started once for all tests. The second has small limits. */
final class SharedGateways implements AutoCloseable {

    final Path folder = Files.createTempDirectory("gateways");
    final Path blobs = folder.resolve("blobs");
    final TestIssuer issuer = new TestIssuer();
    final TestCluster cluster = new TestCluster(folder);
    final TestGateway first;
    final TestGateway second;

    SharedGateways() throws Exception {
        cluster.write(Topics.NODE_STATUS, "edge-1", Views.node("edge-1", NodeState.ONLINE));
        first = new TestGateway(
                cluster,
                folder.resolve("first"),
                "slipway.gateway.blob-dir=" + blobs,
                "slipway.gateway.blob-sendfile=true",
                "slipway.gateway.waits.kafka=20s",
                "slipway.gateway.waits.heartbeat=200ms",
                "spring.security.oauth2.resourceserver.jwt.issuer-uri=" + issuer.url(),
                "spring.security.oauth2.resourceserver.jwt.audiences=slipway");
        second = new TestGateway(
                cluster,
                folder.resolve("second"),
                "slipway.gateway.blob-dir=" + blobs,
                "slipway.gateway.blob-expiry=1m",
                "slipway.gateway.blob-sendfile=false",
                "slipway.gateway.waits.kafka=20s",
                "slipway.gateway.waits.heartbeat=200ms",
                "slipway.gateway.waits.verdict=300ms",
                "slipway.gateway.limits.plan-size=2KB",
                "slipway.gateway.limits.blob-size=1KB",
                "slipway.gateway.limits.queued-deployments=3",
                "slipway.gateway.limits.open-sessions=1",
                "slipway.gateway.limits.open-streams=3",
                "slipway.gateway.limits.open-streams-per-token=2",
                "slipway.gateway.limits.uploads-per-token=1",
                "slipway.gateway.limits.environment-logs=16KB",
                "slipway.gateway.limits.all-logs=40KB");
        first.awaitReady();
        second.awaitReady();
    }

    @Override
    public void close() throws IOException {
        first.close();
        second.close();
        cluster.close();
        issuer.close();
        FileSystemUtils.deleteRecursively(folder);
    }
}
