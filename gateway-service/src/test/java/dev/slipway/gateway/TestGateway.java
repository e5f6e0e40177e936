package dev.slipway.gateway;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.context.ConfigurableApplicationContext;

/** A whole gateway on a free loopback port. */
final class TestGateway implements AutoCloseable {

    static final String ADMIN_TOKEN = "admin-token!";
    static final String NODE_CREDENTIAL = "node-credential";

    private final ConfigurableApplicationContext context;

    TestGateway(TestCluster cluster, Path dataDir, String... settings) {
        List<String> all = new ArrayList<>(cluster.settings());
        all.addAll(List.of(
                "server.address=127.0.0.1",
                "server.port=0",
                "slipway.gateway.data-dir=" + dataDir,
                "slipway.gateway.admin-token=" + ADMIN_TOKEN,
                "slipway.node-credential=" + NODE_CREDENTIAL));
        all.addAll(List.of(settings));
        context = GatewayApplication.builder()
                .registerShutdownHook(false)
                .run(all.stream().map(setting -> "--" + setting).toArray(String[]::new));
    }

    int port() {
        return context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
    }

    <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    Api anonymous() {
        return new Api("http://127.0.0.1:" + port(), Map.of());
    }

    Api admin() {
        return anonymous().as(ADMIN_TOKEN);
    }

    boolean isReady() {
        return anonymous().get("/actuator/health/readiness").status() == 200;
    }

    TestGateway awaitReady() {
        Eventually.until(this::isReady);
        return this;
    }

    @Override
    public void close() {
        context.close();
    }
}
