package dev.slipway.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.access.Hook;
import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.Interest;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.request.Announcement;
import dev.slipway.schemas.view.Following;
import dev.slipway.schemas.view.LastBuild;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The deliveries here are our own, written after the source of the Notification plugin. */
class JenkinsHooksTest extends HookCase {

    private static final String JOB = "http://127.0.0.1/job/shop/job/main/";
    private static final String PLANNED = JOB + "lastSuccessfulBuild/artifact/target/shop.jar";

    @Test
    void eachNewerSuccessOfThePlansJobIsAnnouncedWithTheFollowersFile() {
        followFile();
        Hook hook = create("jenkins");
        String build = build(JOB, 7, "");

        basic("wrong").post(hook.path(), build).expect(401);
        assertIgnored(deliver(hook, build.replace("FINALIZED", "STARTED")));
        assertIgnored(deliver(hook, build.replace("SUCCESS", "FAILURE")));
        deliver(hook, build.replace("FINALIZED", "COMPLETED")).expect(202);
        assertIgnored(deliver(hook, build));
        assertIgnored(deliver(hook, build(JOB, 6, "")));

        Announcement announced = awaitRequest(1).getAnnouncement();
        assertThat(announced.getSource().getLocation()).isEqualTo(JOB + "7/artifact/target/shop.jar");
        assertThat(announced.getSequence()).isEqualTo(7);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ", \"job\": \"HTTP://127.0.0.1:80/view/all/job/shop/job/main\""})
    void noOtherJobOrHostGetsIn(String option) {
        followFile();
        Hook hook = created(first.post(hooks, "{\"kind\": \"jenkins\"" + option + "}"));

        for (String other : List.of(
                "http://127.0.0.1/job/shop/job/PR-12/",
                "http://127.0.0.1/job/shop/job/main-2/",
                "http://127.0.0.1/job/shop/",
                JOB + "job/below/",
                JOB + "7/artifact/../../../PR-12/",
                JOB + "7/artifact/%2E%2e/%2e./.%2e/PR-12/",
                JOB + "6/artifact/",
                JOB.replace("127.0.0.1", "127.0.0.2"),
                JOB.replace("127.0.0.1", "127.0.0.1:81"),
                JOB.replace("127.0.0.1", "127.0.0.1@127.0.0.2"),
                JOB.replace("http:", "file:"))) {
            assertIgnored(deliver(hook, build(other, 7, "")));
        }
        assertThat(deliver(hook, build(JOB, 7, "")).each("deployments", "environment"))
                .containsExactly(name);
    }

    @ParameterizedTest
    @CsvSource({
        "shop, , origin/main, 1",
        "shop, , refs/remotes/origin/master, 1",
        "shop, , origin/feature/main, 0",
        "shop, , origin/pr/12/merge, 0",
        "shop/job/release%252F1, , release/1, 1",
        "shop, release/*, origin/release/1, 1",
        "shop, release/*, origin/main, 0",
        "shop, release/*, '', 0",
        "shop, , '', 0",
        "shop, *, '', 1",
        "shop/job/main, , '', 1",
        "shop/job/release%252F1, , '', 0",
        "shop/job/release%252F1, release/*, '', 1"
    })
    void aJobThatBuildsSeveralBranchesAnnouncesOnlyTheHooks(
            String job, String pattern, String branch, int deployments) {
        followFile();
        String url = "http://127.0.0.1/job/" + job + "/";
        String option = pattern == null ? "" : ", \"branch\": \"" + pattern + "\"";
        Hook hook = created(first.post(hooks, "{\"kind\": \"jenkins\", \"job\": \"" + url + "\"" + option + "}"));

        assertThat(deliver(hook, build(url, 1, branch)).each("deployments", "id"))
                .hasSize(deployments);
    }

    @ParameterizedTest
    @ValueSource(strings = {"notes-*.txt", "docs/*"})
    void aPatternChoosesAmongABuildsFilesByNameOrByPath(String pattern) {
        follow(views, new Interest(name, SourceKind.BLOB, "artifact", null, ""));
        String wish = "{\"kind\": \"Jenkins\", \"job\": \"" + JOB + "\"";

        assertIgnored(deliver(created(first.post(hooks, wish + "}")), build(JOB, 1, "")));
        assertIgnored(
                deliver(created(first.post(hooks, "{\"kind\": \"jenkins\", \"file\": \"*.txt\"}")), build(JOB, 1, "")));
        deliver(created(first.post(hooks, wish + ", \"file\": \"" + pattern + "\"}")), build(JOB, 1, ""));

        assertThat(awaitRequest(1).getAnnouncement().getSource().getFileName()).isEqualTo("notes-1.txt");
    }

    @Test
    void anEnvironmentThatTheFirstReleaseLeftIsBoundToTheJobOfItsVersion() {
        Source source = Source.newBuilder()
                .setKind(SourceKind.URL)
                .setLocation(PLANNED)
                .setFileName("shop.jar")
                .build();
        Workload web = Views.web();
        web.setArtifact(Artifact.newBuilder().setSource(source).setFollow(name).build());
        cluster.write(views.version(1, web));
        follow(views, new Interest(name, SourceKind.URL, "shop.jar", null, null));
        Hook hook = create("jenkins");

        assertIgnored(deliver(hook, build("http://127.0.0.1/job/other/", 1, "")));
        assertThat(deliver(hook, build(JOB, 1, "")).each("deployments", "id")).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "shop",
                "https://ci.example/",
                "https://me:pw@ci.example/job/shop/",
                "https://ci.example/job/shop/7/"
            })
    void whatIsNotAJobsUrlIsRefused(String job) {
        assertThat(first.post(hooks, "{\"kind\": \"jenkins\", \"job\": \"" + job + "\"}")
                        .expect(422)
                        .each("errors", "path"))
                .containsExactly("job");
    }

    @Test
    void buildNumbersAreComparedOnlyWithinOneJob() {
        String one = "http://127.0.0.1/job/release-1/";
        String two = "http://127.0.0.1/job/release-2/";
        Hook hook = create("jenkins");
        followJob(one, List.of());
        deliver(hook, build(one, 3, "main")).expect(202);
        deliver(hook, build(one, 215, "main")).expect(202);
        var had = new LastBuild(awaitRequest(2).getAnnouncement().getJob(), 216L, null);

        followJob(two, List.of(had));
        deliver(hook, build(two, 3, "main")).expect(202);
        assertIgnored(deliver(hook, build(two, 2, "main")));
        followJob(one, List.of(had));
        assertIgnored(deliver(hook, build(one, 216, "main")));

        assertThat(cluster.requests(name))
                .extracting(request -> request.getAnnouncement().getSource().getLocation())
                .containsExactly(
                        one + "3/artifact/target/shop.jar",
                        one + "215/artifact/target/shop.jar",
                        two + "3/artifact/target/shop.jar");
    }

    @Test
    void aRedeliveryDeploysWhatAFullQueueRejectedAndTellsOfAnyOtherRejection() {
        followFile();
        Hook hook = create("jenkins");
        String build = build(JOB, 7, "");
        deliver(hook, build).expect(202);
        cluster.write(views.rejected(awaitRequest(1), true));

        String again = deliver(hook, build).expect(202).at("/deployments/0/id");
        cluster.write(views.rejected(awaitRequest(2), false));

        assertThat(deliver(hook, build).expect(202).at("/ignored")).contains(again + " in " + name + " is REJECTED");
        assertThat(cluster.requests(name)).hasSize(2);
    }

    /** It has also had a build 500 that named no job. */
    private void followJob(String job, List<LastBuild> had) {
        cluster.write(views.environment(view -> {
            view.setFollows(List.of(new Following(name, 500L, had, null)));
            view.setInterests(
                    List.of(new Interest(name, SourceKind.URL, "shop.jar", null, job + "1/artifact/target/shop.jar")));
        }));
    }

    private void followFile() {
        follow(views, new Interest(name, SourceKind.URL, "shop.jar", null, PLANNED));
    }

    private Api.Reply deliver(Hook hook, String build) {
        return basic(hook.secret()).post(hook.path(), build);
    }

    private Api basic(String password) {
        return sender().with(
                        "Authorization",
                        "Basic " + Base64.getEncoder().encodeToString(("ci:" + password).getBytes(UTF_8)));
    }

    private static String build(String job, int number, String branch) {
        return """
                {"build": {"number": %2$d, "phase": "FINALIZED", "status": "SUCCESS", "scm": {%3$s}, "artifacts": {
                  "docs/notes-%2$d.txt": {"archive": "%1$s%2$d/artifact/docs/notes-%2$d.txt"},
                  "target/shop.jar": {"archive": "%1$s%2$d/artifact/target/shop.jar"}}}}""".formatted(job, number, branch.isEmpty() ? "" : "\"branch\": \"" + branch + "\"");
    }
}
