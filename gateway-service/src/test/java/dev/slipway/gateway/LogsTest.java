package dev.slipway.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.node.LogBatch;
import dev.slipway.schemas.node.LogBatchKind;
import dev.slipway.schemas.node.LogLine;
import dev.slipway.schemas.node.LogOrigin;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Failure;
import dev.slipway.schemas.status.InstanceStatus;
import dev.slipway.schemas.topic.Topics;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class LogsTest extends GatewayCase {

    private final String logs = "/v1/deployments/" + id + "/logs";

    @Test
    void linesAreFilteredAndTailed() {
        cluster.write(views.deployed(), views.deployment(id, DeploymentState.SUCCEEDED, 1));
        print(
                lines("web", 0, "a", "b", "c"),
                lines("web", 1, "d"),
                lines("db", 0, "e").setDeploymentId("earlier"));

        assertThat(texts(first.get(logs))).containsExactly("a", "b", "c", "d");
        assertThat(texts(first.get(logs + "?tail=3"))).containsExactly("b", "c", "d");
        assertThat(texts(first.get(logs + "?tail=1&replica=0"))).containsExactly("c");
        assertThat(texts(first.get(logs + "?tail=99"))).hasSize(4);
        assertThat(texts(first.get(logs + "?tail=0"))).isEmpty();
        assertThat(first.get(path + "/logs?workload=db").text())
                .isEqualTo("1970-01-01T00:00:00.000Z db/0 edge-1 | e\n");
        first.get(logs + "?tail=-1").expect(400);
    }

    @Test
    void linesAreSearchedAndPagedByPositionsThatEveryGatewayKnows() {
        cluster.write(views.deployed());
        print(lines("web", 0, "an Error", "fine", "err\u001b[1mor 2"), lines("web", 1, "fine", "last error"));
        String json = path + "/logs?format=json";
        List<JsonNode> all = objects(first.get(json));
        String third = all.get(2).get("position").asString();

        assertThat(all).hasSize(6).last().isEqualTo(JsonMapper.shared().readTree("{\"end\": true}"));
        assertThat(texts(second.get(path + "/logs?search=ERROR"))).containsExactly("an Error", "error 2", "last error");
        assertThat(texts(second.get(path + "/logs?search=error&tail=2"))).containsExactly("error 2", "last error");
        assertThat(texts(second.get(path + "/logs?tail=1&before=" + third))).containsExactly("fine");
        assertThat(objects(second.get(json + "&after=" + third))).isEqualTo(all.subList(3, 6));
        first.get(json + "&after=yesterday").expect(400);
        first.get(json + "&follow=true&before=" + third).expect(400);
    }

    @Test
    void aReaderWhoseLastLineHasBeenTrimmedAwayIsTold() {
        cluster.write(views.deployed());
        print(lines("web", 0, "early"));
        String json = path + "/logs?format=json";
        String early = objects(second.get(json)).get(0).get("position").asString();

        flood(name);

        assertThat(objects(second.get(json + "&after=" + early))
                        .get(0)
                        .path("gap")
                        .asBoolean())
                .isTrue();
    }

    @Test
    void outputCannotSteerATerminalOrForgeALine() {
        cluster.write(views.deployed());
        print(lines("web", 0, "\u001b[31mrød\u001b[0m\u001b[2K\u001b[?25l\u001b]0;title\u0007\u001b(B\nforged\r"));

        assertThat(texts(first.get(path + "/logs"))).containsExactly("rød forged");
    }

    @Test
    void followingADeploymentLastsWhileSomethingThatItStartedRuns() {
        List<InstanceStatus> instances =
                List.of(Views.instance("web", 0).setGeneration(7L).build());
        cluster.write(
                views.environment(view -> view.getStatus().setInstances(instances)),
                views.deployment(
                        id,
                        DeploymentState.SUCCEEDED,
                        1,
                        view -> view.getStatus().setInstances(instances)));
        print(lines("web", 0, "old"));
        try (var stream = first.follow(logs + "?follow=true&tail=0")) {
            print(lines("web", 0, "new"));
            stream.await("new");
            print(lines("web", 0, "goodbye"));
            cluster.write(views.deployed());

            assertThat(stream.toEnd()).hasSize(2).last().asString().endsWith("goodbye");
        }
    }

    @Test
    void aFailureShowsItsLastOutputOnlyToThoseWhoMayDeploy() {
        print(lines("web", 0, "no database").setKind(LogBatchKind.LAST_OUTPUT));
        Failure exit = new Failure(ErrorCode.EXITED, "exited with 42", "web", 0, "edge-1", 7L);
        cluster.write(views.deployment(
                id, DeploymentState.FAILED, 1, view -> view.getStatus().setError(exit)));
        Api reader = as("read");

        assertThat(first.get("/v1/deployments/" + id).at("/error/message")).contains("42", "no database");
        assertThat(first.events(id).toEnd().toString()).contains("no database");
        assertThat(reader.get("/v1/deployments/" + id).at("/error/message")).isEqualTo("exited with 42");
        assertThat(reader.events(id).toEnd().toString()).contains("42").doesNotContain("no database");
        assertThat(first.get(logs).text()).isEmpty();
    }

    @Test
    void chattyEnvironmentsLoseTheirOldestLinesAndAQuietOneKeepsAll() {
        cluster.write(views.deployed());
        print(lines("web", 0, "quiet"));
        List<String> chatty =
                Stream.of("a", "b", "c", "d").map(prefix -> prefix + name).toList();

        flood(chatty.get(0));
        assertThat(keptBytes(chatty.get(0))).isBetween(10_000, 16 << 10);
        chatty.stream().skip(1).forEach(this::flood);
        assertThat(chatty.stream().mapToInt(this::keptBytes).sum()).isBetween(20_000, 40 << 10);
        assertThat(texts(second.get(path + "/logs"))).containsExactly("quiet");
    }

    private void flood(String environment) {
        cluster.write(new Views(environment).deployed());
        print(IntStream.range(0, 50)
                .mapToObj(n -> lines("web", 0, "x".repeat(1000) + n).setEnvironment(environment))
                .toArray(LogBatch.Builder[]::new));
    }

    private int keptBytes(String environment) {
        String kept = second.get("/v1/environments/" + environment + "/logs")
                .expect(200)
                .text();
        assertThat(kept).endsWith("x49\n");
        return kept.length();
    }

    private LogBatch.Builder lines(String workload, int replica, String... texts) {
        return LogBatch.newBuilder()
                .setKind(LogBatchKind.LINES)
                .setEnvironment(name)
                .setDeploymentId(id)
                .setWorkload(workload)
                .setReplica(replica)
                .setNode("edge-1")
                .setGeneration(7)
                .setLines(Arrays.stream(texts)
                        .map(text -> new LogLine(Instant.EPOCH, LogOrigin.OUTPUT, text))
                        .toList());
    }

    private void print(LogBatch.Builder... batches) {
        cluster.commit(Arrays.stream(batches)
                .map(batch -> cluster.record(Topics.LOGS, batch.getEnvironment(), batch.build()))
                .toList());
    }

    private static List<String> texts(Api.Reply reply) {
        return reply.expect(200)
                .text()
                .lines()
                .map(line -> line.substring(line.indexOf(" | ") + 3))
                .toList();
    }

    private static List<JsonNode> objects(Api.Reply reply) {
        return reply.expect(200)
                .text()
                .lines()
                .map(JsonMapper.shared()::readTree)
                .toList();
    }
}
