package dev.slipway.gateway.hot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.PlanLimits;
import dev.slipway.model.PlanParser;
import dev.slipway.model.Tailoring;
import dev.slipway.schemas.plan.Plan;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class HotTemplateTest {

    @Test
    void vmsBecomeServersAndTheDescriptionSaysWhatIsLeftOut() {
        Plan plan = new PlanParser(new PlanLimits(1 << 20, 200, 5_000, 32))
                .plan("""
                workloads:
                  db: {type: vm, artifact: {glance: debian}, replicas: 2, vm: {disk: 1500M, sshKeys: [ssh-ed25519 AAAA], userData: "#!/bin/sh"}}
                  web:
                    type: vm
                    artifact: {url: "https://ci:hunter2@h/web.img"}
                    dependsOn: [db, cache]
                    ports: {http: {target: 80, published: 8080}, quic: {target: 443, protocol: udp}}
                    volumes: {data: 1Gi}
                    vm: {userData: "password: ${secret:root}"}
                    resources: {cpu: 1.5, memory: 1Gi}
                  cache: {command: [redis]}
                """.getBytes(UTF_8), Map.of(), new Tailoring("shop", Map.of()))
                .value();

        JsonNode hot = HotTemplate.of("shop", 3, plan);

        assertThat(hot.at("/resources").propertyNames())
                .containsExactlyInAnyOrder(
                        "db_0", "db_1", "db_keys", "db_user_data", "db_set_up", "web_0", "web_ports");
        assertThat(hot.at("/parameters/db_image/default").asString()).isEqualTo("debian");
        assertThat(hot.at("/parameters/web_flavor/description").asString()).contains("2 vCPUs and 1024 MiB");
        assertThat(hot.at("/resources/db_1/properties/block_device_mapping_v2/0/volume_size")
                        .asInt())
                .isEqualTo(2);
        assertThat(hot.at("/resources/web_0/depends_on")).hasToString("[\"db_0\",\"db_1\"]");
        assertThat(hot.at("/resources/web_ports/properties/rules/0/port_range_min")
                        .asInt())
                .isEqualTo(80);
        assertThat(hot.at("/description").asString())
                .contains("cache: the whole workload", "web: its artifact", "web: published ports", "web: dependsOn")
                .doesNotContain("db: its artifact");
        assertThat(hot.at("/resources/web_ports/properties/rules/1/protocol").asString())
                .isEqualTo("udp");
        assertThat(hot.toString())
                .contains("web: volumes", "web: vm.userData")
                .doesNotContain("hunter2", "secret:root");
    }
}
