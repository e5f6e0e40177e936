package dev.slipway.system.faults;

import dev.slipway.system.harness.Builds;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** Tells a hook of each new build as Jenkins does, and again until it has an answer. */
final class BuildServer extends Specialist {

    private static final String JOB = "/job/shop/job/main/";

    private final Set<String> announced = new HashSet<>();
    private final String release = nextRelease();
    private String hook;
    private String login;
    private int builds;

    BuildServer(Scene scene) {
        super(scene, "hooks");
    }

    @Override
    void prepare() {
        deploy(scene.workloads()
                        .service("web", release)
                        .with("artifact", Map.of("url", archive("lastSuccessfulBuild"), "follow", "shop")))
                .orElseThrow();
        JsonNode made = gateways.send("POST", "/v1/artifacts/shop/hooks", Map.of("kind", "jenkins"))
                .expect(201)
                .json();
        hook = "/hooks/" + made.path("id").asString();
        login = "Basic "
                + Base64.getEncoder()
                        .encodeToString(("ci:" + made.path("secret").asString()).getBytes(StandardCharsets.UTF_8));
    }

    @Override
    void act() {
        String build = Integer.toString(++builds);
        Map<String, Object> finished = Builds.finishedInJenkins(builds, archive(build));
        gateways.sendAs(login, "POST", hook, Map.of("build", finished)).expect(202);

        // The answer to a redelivery names no deployment.
        List<String> made = gateways.get("/v1/deployments?limit=5&environment=" + environment)
                .json()
                .path("items")
                .valueStream()
                .filter(deployment -> deployment.path("kind").asString().equals("ARTIFACT"))
                .map(deployment -> deployment.path("id").asString())
                .filter(announced::add)
                .toList();
        made.forEach(scene.history()::noteAccepted);
        expect(Promise.A_RETRY_MAKES_NO_SECOND_DEPLOYMENT, "the deployments of build " + build, 1, made.size());
        made.forEach(id -> success(id).ifPresent(end -> expectBuild(startedBy(end), build)));
    }

    /** Not all of the release, since an earlier build runs on for as long as its node is cut off. */
    private List<Workloads.Running> startedBy(JsonNode deployment) {
        Set<Long> generations = deployment
                .path("instances")
                .valueStream()
                .filter(instance -> instance.path("role").asString().equals("NEW"))
                .map(instance -> instance.required("generation").asLong())
                .collect(Collectors.toSet());
        expect(Promise.NOTHING_BREAKS, "a new instance in " + deployment, true, !generations.isEmpty());
        return scene.workloads().running(environment, release).stream()
                .filter(running -> generations.contains(running.instance().generation()))
                .toList();
    }

    private String archive(String build) {
        return scene.hub()
                .serveAt(JOB + build + "/artifact/app.zip", Builds.zip(build, 0))
                .url();
    }
}
