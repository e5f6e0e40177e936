package dev.slipway.gateway.hook;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.gateway.admission.Admission;
import dev.slipway.schemas.access.Hook;
import dev.slipway.schemas.access.HookKind;
import dev.slipway.schemas.plan.Interest;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.request.Announcement;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.stereotype.Component;
import org.springframework.util.PatternMatchUtils;
import org.springframework.util.StringUtils;
import tools.jackson.databind.JsonNode;

/**
 * The Notification plugin. It gives no digest, so each follower's first node looks the file up. A build's job is taken
 * from the URLs of its files, since those are what gets deployed, whatever else the delivery claims.
 */
@Component
final class Jenkins implements Sender {

    private static final String SCHEME = "Basic ";

    /** Both are sent for one build. The first may come before the files are archived, and then lists none. */
    private static final Set<String> ENDS = Set.of("COMPLETED", "FINALIZED");

    /** How the Git plugin writes a branch, before its name. */
    private static final Pattern REMOTE = Pattern.compile("^(refs/heads/|refs/remotes/origin/|origin/)");

    private static final Set<String> MAIN_BRANCHES = Set.of("main", "master");

    private final Admission admission;

    Jenkins(Admission admission) {
        this.admission = admission;
    }

    @Override
    public HookKind kind() {
        return HookKind.JENKINS;
    }

    @Override
    public String proof() {
        return "the hook's secret as the password of Basic authentication";
    }

    @Override
    public Set<String> options() {
        return Set.of("job", "branch", "file");
    }

    @Override
    public boolean isGenuine(Delivery delivery) {
        String header = delivery.header(HttpHeaders.AUTHORIZATION);
        if (!StringUtils.startsWithIgnoreCase(header, SCHEME)) {
            return false;
        }
        try {
            String login = new String(
                    Base64.getDecoder().decode(header.substring(SCHEME.length()).strip()), UTF_8);
            return delivery.isSecret(login.substring(login.indexOf(':') + 1));
        } catch (IllegalArgumentException notBase64) {
            return false;
        }
    }

    @Override
    public List<Event> events(Delivery delivery) {
        JsonNode build = delivery.json().path("build");
        long number = build.path("number").asLong(-1);
        if (number < 0
                || !ENDS.contains(build.path("phase").asString(""))
                || !build.path("status").asString("").equals("SUCCESS")) {
            return List.of();
        }
        Hook hook = delivery.hook();
        List<Source> files = build.path("artifacts")
                .propertyStream()
                .filter(file -> isWantedFile(file.getKey(), hook.getOnly()))
                .flatMap(file ->
                        admission.source("url", file.getValue().path("archive").asString("")).stream())
                .filter(file -> JenkinsJob.ofFile(file.getLocation(), number).isPresent())
                .toList();
        List<JenkinsJob> jobs = files.stream()
                .flatMap(file -> JenkinsJob.ofFile(file.getLocation()).stream())
                .distinct()
                .toList();
        if (jobs.size() != 1) {
            return List.of();
        }
        JenkinsJob job = jobs.get(0);
        String branch =
                REMOTE.matcher(build.path("scm").path("branch").asString("")).replaceFirst("");
        boolean taken = (hook.getJob() == null || job.url().equals(hook.getJob()))
                && isWantedBranch(branch, job, hook.getBranch());
        return taken ? List.of(new Build(job, hook.getJob() != null, number, files)) : List.of();
    }

    /** The plugin lists a file by its path in the workspace, such as {@code target/shop-1.4.jar}. */
    private static boolean isWantedFile(String path, @Nullable String pattern) {
        return pattern == null
                || PatternMatchUtils.simpleMatch(pattern, path)
                || PatternMatchUtils.simpleMatch(pattern, StringUtils.getFilename(path));
    }

    /**
     * One pipeline may build any branch, and reviews too, so a build that names none has only its job's name to show.
     *
     * @param branch empty if the plugin does not know it, as for most pipelines
     */
    private static boolean isWantedBranch(String branch, JenkinsJob job, @Nullable String pattern) {
        String built = branch.isEmpty() ? job.name() : branch;
        return pattern != null
                ? PatternMatchUtils.simpleMatch(pattern, built)
                : MAIN_BRANCHES.contains(built) || job.isNamedAfter(branch);
    }

    /** @param chosen whether the hook names the job, so that no plan needs to */
    private record Build(JenkinsJob job, boolean chosen, long number, List<Source> files) implements Event {

        @Override
        public String key() {
            return job.url() + number;
        }

        @Override
        public String message() {
            return "Jenkins build " + number;
        }

        /** Of several files, a follower gets the one that has the name of its present one. */
        @Override
        public Optional<Announcement> announcementFor(Follower follower) {
            if (!chosen && !follower.written().map(JenkinsJob::ofFile).allMatch(Optional.of(job)::equals)) {
                return Optional.empty();
            }
            List<String> names = follower.interests().stream()
                    .filter(interest -> interest.getKind() != SourceKind.IMAGE)
                    .map(Interest::getPlace)
                    .toList();
            List<Source> fitting = files.stream()
                    .filter(file -> files.size() == 1 ? !names.isEmpty() : names.contains(file.getFileName()))
                    .toList();
            return fitting.size() == 1
                    ? Optional.of(new Announcement(follower.artifact(), fitting.get(0), number, null, job.id()))
                    : Optional.empty();
        }
    }
}
