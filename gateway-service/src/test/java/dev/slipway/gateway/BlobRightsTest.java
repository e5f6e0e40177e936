package dev.slipway.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.gateway.http.Digests;
import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.Git;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.view.Following;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class BlobRightsTest extends GatewayCase {

    private final String content = "the content of " + name;
    private final String digest = Digests.of(content);
    private final String blob = "/v1/blobs/sha256:" + digest;
    private final String artifact = "{blob: 'sha256:" + digest + "'}";
    private final String plan = PLAN + "    artifact: " + artifact + "\n";

    @Test
    void anothersBlobIsNotThereUntilTheCallerHasUploadedItToo() {
        Api caller = as("deploy");
        String whileAbsent =
                caller.post(path + "/deployments", plan).expect(422).text();
        first.put(blob, content).expect(201);

        assertThat(head(caller)).isEqualTo(404);
        assertThat(caller.post(path + "/deployments", plan).expect(422).text()).isEqualTo(whileAbsent);
        caller.post(path + "/deployments?dryRun=true", plan).expect(422);
        caller.post("/v1/artifacts/" + name, artifact).expect(422);
        caller.put(blob, "other content").expect(422);
        assertThat(head(caller)).isEqualTo(404);

        caller.put(blob, content).expect(201);
        assertThat(head(caller)).isEqualTo(200);
        caller.post(path + "/deployments", plan).expect(202);
    }

    @Test
    void norCanItBePutIntoASession() {
        first.put(blob, content).expect(201);
        cluster.write(views.deployed(), views.session(id, session -> session.setOwner("ci")));
        Api caller = as("deploy");
        String session = path + "/sessions/" + id;

        assertThat(caller.put(session + "/plan", plan).expect(422).text()).contains("has not been uploaded");
        assertThat(caller.put(session + "/workloads/web", "{command: [serve], artifact: " + artifact + "}")
                        .expect(422)
                        .text())
                .contains("has not been uploaded");
    }

    @Test
    void anUploadServesItsSubjectAndWhoeverMayDeployToAllOfItsEnvironments() {
        token("builder", "announce", name + "-*").put(blob, content).expect(201);

        assertThat(head(token("builder", "announce", name + "-*"))).isEqualTo(200);
        assertThat(head(token("release", "deploy", name + "*"))).isEqualTo(200);
        assertThat(head(token("builder", "deploy", name + "-one"))).isEqualTo(404);
        assertThat(head(token("stranger", "announce", "*"))).isEqualTo(404);
    }

    @Test
    void aVersionGivesItsBlobToTheEnvironmentsDeployersWhoeverUploadedIt() throws IOException {
        Source source = Source.newBuilder()
                .setKind(SourceKind.BLOB)
                .setLocation("sha256:" + digest)
                .setSha256(digest)
                .build();
        cluster.write(views.deployed(), views.version(1, web(source)));
        Files.writeString(shared.blobs.resolve(digest), content);

        as("deploy").post(path + "/deployments", plan).expect(202);
        assertThat(head(as("deploy"))).isEqualTo(200);
        assertThat(head(token("ci", "deploy", name + "-other"))).isEqualTo(404);
    }

    @Test
    void anAnnouncementGrantsItsUploadToTheDeployersOfEachFollower() {
        cluster.write(views.environment(view -> view.setFollows(List.of(new Following(name, null, List.of(), null)))));
        Api builder = token("builder", "announce", name + "*");
        Api deployer = as("deploy");
        builder.put(blob, content).expect(201);
        assertThat(head(deployer)).isEqualTo(404);

        builder.post("/v1/artifacts/" + name, artifact).expect(202);
        cluster.write(views.version(1, web(awaitRequest(1).getAnnouncement().getSource())));

        assertThat(head(deployer)).isEqualTo(200);
        String stored = deployer.get(path + "/versions/1").expect(200).at("/plan");
        deployer.post(path + "/deployments", stored).expect(202);
        assertThat(awaitRequest(2)
                        .getPlan()
                        .getWorkloads()
                        .get(0)
                        .getArtifact()
                        .getSource()
                        .getSha256())
                .isEqualTo(digest);
        assertThat(head(token("ci", "deploy", name + "-other"))).isEqualTo(404);
    }

    @Test
    void writingItAsThePinOfAGitSourceGivesNoRight() {
        first.as(TestGateway.NODE_CREDENTIAL).put(blob, content).expect(201);
        Source source = Source.newBuilder()
                .setKind(SourceKind.GIT)
                .setLocation("https://git.example/shop")
                .setGit(new Git("main", List.of(), null))
                .setSha256(digest)
                .build();
        cluster.write(views.deployed(), views.version(1, web(source)));

        as("deploy").post(path + "/deployments", plan).expect(422);
    }

    @Test
    void uploadersAreForgottenWithTheirBlob() throws IOException {
        as("deploy").put(blob, content).expect(201);
        Path uploaders = shared.blobs.resolve("rights").resolve(digest);
        assertThat(uploaders).isNotEmptyDirectory();

        Files.setLastModifiedTime(shared.blobs.resolve(digest), FileTime.from(Instant.EPOCH));

        Eventually.until(() -> Files.notExists(uploaders));
    }

    private int head(Api caller) {
        return caller.begin("HEAD", blob, "").join().status();
    }

    private Api token(String subject, String role, String environments) {
        String grant = "{\"subject\": \"%s\", \"role\": \"%s\", \"environments\": [\"%s\"]}";
        return first.as(first.post("/v1/tokens", grant.formatted(subject, role, environments))
                .expect(201)
                .at("/token"));
    }

    private static Workload web(Source source) {
        return Workload.newBuilder(Views.web())
                .setArtifact(new Artifact(source, null, 0, null, null))
                .build();
    }
}
