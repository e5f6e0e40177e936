package dev.slipway.node.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.node.unpack.Unpacker;
import dev.slipway.schemas.status.ErrorCode;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;

class TransferConfigurationTest extends TransferFixture {

    @Test
    void theNodesSettingsReachItsDownloads() throws Exception {
        Map<String, Object> properties = Map.of(
                "slipway.node.data-dir", folder.toString(),
                "slipway.node.advertise-host", "edge-1.test",
                "slipway.node-credential", NODE_CREDENTIAL,
                "slipway.node.transfer.peer-bind-host", "127.0.0.1",
                "slipway.node.transfer.allowed-hosts", "hub.test");
        try (var context = new AnnotationConfigApplicationContext()) {
            context.getEnvironment().getPropertySources().addFirst(new MapPropertySource("test", properties));
            context.register(TransferConfiguration.class);
            context.refresh();
            Transfers transfers = context.getBean(Transfers.class);

            assertThat(context.getBeansOfType(Unpacker.class)).hasSize(1);
            assertThat(transfers.peerUrl()).matches("http://edge-1.test:\\d+");
            fetch(transfers, new Fetch(pinned(hub(KIB)), null, Access.ANY, Peers.NONE, PATIENT))
                    .failsWith(ErrorCode.ARTIFACT_DENIED);
        }
    }
}
