package dev.slipway.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.plan.Plan;
import org.junit.jupiter.api.Test;

class PlanWriterTest {

    @Test
    void defaultsAreLeftOutAndUnitsAreReadable() {
        Plan plan = Plans.valid("""
                workloads:
                  web: {type: process, command: [app], replicas: 1, stallTimeout: 120s, stopTimeout: 90s,
                        ports: {http: {}}, health: {http: /, port: http}, resources: {cpu: 10, memory: 0.25Gi}}
                """);

        assertThat(PlanWriter.toJson(plan).toString().replace('"', '\''))
                .isEqualTo("{'workloads':{'web':{'command':['app'],'ports':{'http':{}},'health':{'http':'/'},"
                        + "'resources':{'cpu':10,'memory':'256Mi'},'stopTimeout':'1m30s'}}}");
    }
}
