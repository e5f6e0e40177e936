package dev.slipway.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.node.NodeSignal;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.NodeState;
import dev.slipway.schemas.status.VolumeState;
import dev.slipway.schemas.status.VolumeStatus;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.view.Preview;
import dev.slipway.schemas.wire.AvroBytes;
import java.io.File;
import java.io.IOException;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.junit.jupiter.api.Test;

class VolumeRoutesTest extends GatewayCase {

    private final VolumeStatus kept = new VolumeStatus("db", 0, "pgdata", name, VolumeState.KEPT, 4096L, 0L);

    @Test
    void aNodeWithVolumesIsForgottenOnlyIfTheyAreAbandoned() {
        cluster.write(Topics.NODE_STATUS, name, Views.node(name, NodeState.LOST));
        VolumeStatus elsewhere = new VolumeStatus("db", 1, "pgdata", "other", VolumeState.IN_USE, null, 0L);
        cluster.write(views.environment(view -> view.getStatus().setVolumes(List.of(kept, elsewhere))));

        var refusal = first.delete("/v1/nodes/" + name).expect(409);

        assertThat(refusal.each("errors", "path")).containsExactly(name + "/db/0/pgdata");
        assertThat(refusal.text()).contains("4096 bytes", "abandon");
        assertThat(cluster.read(Topics.HEARTBEATS, name).values()).isEmpty();

        var forgetting = first.begin("DELETE", "/v1/nodes/" + name + "?abandon=true", "");
        Eventually.until(
                () -> cluster.read(Topics.HEARTBEATS, name).values().stream().anyMatch(NodeSignal::getAbandon));
        cluster.write(Topics.NODE_STATUS, name, null);
        forgetting.join().expect(204);
    }

    @Test
    void theDryRunOfADeletionNamesTheVolumesAndMakesNoDeployment() {
        cluster.write(views.environment(view -> view.getStatus().setVolumes(List.of(kept))));

        var trial = first.begin("DELETE", path + "?purge=true&dryRun=true", "");
        Request request = awaitRequest(1);
        Preview preview = Preview.newBuilder().setPurgedVolumes(List.of(kept)).build();
        cluster.write(views.verdict(request, verdict -> verdict.setPreview(preview)));

        assertThat(List.of(request.getDryRun(), request.getPurge())).containsOnly(true);
        assertThat(trial.join().expect(200).each("purgedVolumes", "name")).containsExactly("pgdata");
        assertThat(first.get("/v1/deployments?environment=" + name).each("items", "id"))
                .isEmpty();
    }

    @Test
    void aVmsDisksShowHowMuchOfThemIsSetAside() {
        var disks = new VolumeStatus("guest", 0, "_disk", name, VolumeState.IN_USE, 4096L, 1024L);
        cluster.write(views.environment(view -> view.getStatus().setVolumes(List.of(disks))));

        assertThat(first.get(path).expect(200).at("/volumes/0/setAsideBytes")).isEqualTo("1024");
    }

    @Test
    void theDryRunsOfARollbackAndOfADeletionAreOfKindsThatTheFirstReleaseCannotCarryOut() throws IOException {
        cluster.write(views.deployed(), views.version(1, Views.web()));
        second.post(path + "/rollback?dryRun=true", "{\"version\": 1}").expect(503);
        second.delete(path + "?purge=true&dryRun=true").expect(503);
        Schema released = new Schema.Parser()
                .parse(new File("../released/0.1.0/records.avsc")).getTypes().stream()
                        .filter(record -> record.getName().equals("Request"))
                        .findFirst()
                        .orElseThrow();
        var reader = new GenericDatumReader<GenericRecord>(AvroBytes.schemaOf(Request.class), released);

        List<Request> requests = cluster.requests(name);

        assertThat(requests)
                .extracting(Request::getKind)
                .containsExactly(RequestKind.PREVIEW_ROLLBACK, RequestKind.PREVIEW_DELETE);
        for (Request request : requests) {
            GenericRecord read = reader.read(null, DecoderFactory.get().binaryDecoder(AvroBytes.encode(request), null));
            assertThat(read.get("kind")).hasToString("UNKNOWN");
        }
    }

    @Test
    void whoeverMayDeployAbandonsAVolumeAndAReaderOnlySeesIt() {
        cluster.write(views.environment(view -> view.getStatus().setVolumes(List.of(kept))));
        String route = path + "/volumes/db/0/pgdata/abandon";
        Api reader = as("read");
        assertThat(reader.get(path).expect(200).at("/volumes/0/bytes")).isEqualTo("4096");
        reader.post(route, "").expect(403);
        first.post(path + "/volumes/db/first/pgdata/abandon", "").expect(400);

        var abandoning = as("deploy").begin("POST", route, "");
        Request request = awaitRequest(1);
        cluster.write(views.verdict(request, verdict -> verdict.setCreated(false)));

        abandoning.join().expect(200);
        assertThat(request)
                .extracting(Request::getKind, Request::getWorkloadName, Request::getReplica, Request::getVolumeName)
                .containsExactly(RequestKind.ABANDON_VOLUME, "db", 0, "pgdata");
    }
}
