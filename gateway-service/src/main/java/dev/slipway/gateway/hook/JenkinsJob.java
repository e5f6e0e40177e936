package dev.slipway.gateway.hook;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.gateway.http.Digests;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.web.util.UriUtils;

/** One job on one Jenkins, known by its URL. Each branch and each pull request of a multibranch project is a job. */
record JenkinsJob(String url) {

    private static final int ID_DIGITS = 20;

    private static final String SEGMENT = "(?:[^/?#%\\s\\p{Cc}]|%\\p{XDigit}{2})++";

    /** A site, perhaps a prefix, then folders and a job, views among them, and perhaps a matrix's configuration. */
    private static final String JOB = "(?=.{1,1000}$)(?i:https?)://[^/?#@\\s\\p{Cc}]+(?:/" + SEGMENT + ")*?(?:/job/"
            + SEGMENT + "(?:/view/" + SEGMENT + ")*)+(?:/[^/=]+=" + SEGMENT + ")?";

    static final Pattern URL = Pattern.compile(JOB + "/?");

    private static final Pattern FILE = Pattern.compile("(?<job>" + JOB + ")/(?<build>[\\w]+)/artifact/.+");
    private static final Pattern SITE = Pattern.compile("[^/]*//[^/]*");
    private static final Pattern DEFAULT_PORT = Pattern.compile("^(http://.*):80$|^(https://.*):443$");
    private static final Pattern VIEW = Pattern.compile("(/job/[^/]+)|/view/[^/]+");

    /** What a server may take for a step up, which would lead out of the build. */
    private static final Pattern PARENT = Pattern.compile("(?i)(/|\\\\|%2f|%5c)(\\.|%2e){2}(/|\\\\|;|%2f|%5c|%3b|$)");

    /** In one spelling, whichever way a browser came to the job. */
    static JenkinsJob at(String url) {
        Matcher site = SITE.matcher(url);
        if (!site.lookingAt()) {
            return new JenkinsJob(url);
        }
        String path = VIEW.matcher(url.substring(site.end())).replaceAll("$1");
        return new JenkinsJob(
                DEFAULT_PORT.matcher(site.group().toLowerCase(Locale.ROOT)).replaceFirst("$1$2")
                        + (path.endsWith("/") ? path : path + "/"));
    }

    /** The job that archived the file at this URL, under a build's number or a name such as {@code lastStableBuild}. */
    static Optional<JenkinsJob> ofFile(String url) {
        return file(url).map(file -> at(file.group("job")));
    }

    /** The same, if it is a file of this build. */
    static Optional<JenkinsJob> ofFile(String url, long build) {
        return file(url)
                .filter(file -> file.group("build").equals(Long.toString(build)))
                .map(file -> at(file.group("job")));
    }

    /** Short, however long the URL. Environments store it, so its derivation may never change. */
    String id() {
        return Digests.of(url).substring(0, ID_DIGITS);
    }

    /** A multibranch project names a job after its branch, with each slash escaped. */
    String name() {
        return UriUtils.decode(lastSegment(), UTF_8).replace("%2F", "/");
    }

    boolean isNamedAfter(String branch) {
        return !lastSegment().contains("=") && name().equals(branch);
    }

    private String lastSegment() {
        return url.substring(url.lastIndexOf('/', url.length() - 2) + 1, url.length() - 1);
    }

    private static Optional<Matcher> file(String url) {
        return Optional.of(FILE.matcher(url))
                .filter(file -> file.matches() && !PARENT.matcher(url).find());
    }
}
