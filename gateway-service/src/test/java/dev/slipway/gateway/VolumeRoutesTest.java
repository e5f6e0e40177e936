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
import java.util.List;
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
