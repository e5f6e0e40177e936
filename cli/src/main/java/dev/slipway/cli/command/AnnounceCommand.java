package dev.slipway.cli.command;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Route;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "announce",
        description = {
            "Say that a new build of an artifact is available.",
            "Each environment that follows it is deployed again."
        })
final class AnnounceCommand extends ClientCommand {

    @Parameters(paramLabel = "NAME", description = "The name that plans have in 'artifact.follow'.")
    private String name = "";

    @Option(names = "--url", paramLabel = "URL", description = "Where the build is. Needs --sha256.")
    private @Nullable String url;

    @Option(names = "--path", paramLabel = "PATH", description = "A file or a folder to upload.")
    private @Nullable String path;

    @Option(names = "--blob", paramLabel = "DIGEST", description = "A file that was uploaded before.")
    private @Nullable String blob;

    @Option(names = "--image", paramLabel = "IMAGE", description = "A container image.")
    private @Nullable String image;

    @Option(names = "--flist", paramLabel = "URL", description = "An .fl file. Needs --sha256.")
    private @Nullable String flist;

    @Option(names = "--glance", paramLabel = "ID", description = "An image in Glance.")
    private @Nullable String glance;

    @Option(names = "--sha256", paramLabel = "HEX", description = "The build's digest.")
    private @Nullable String sha256;

    @Option(names = "--mirror", paramLabel = "URL", description = "Another place that has it. May be repeated.")
    private List<String> mirrors = new ArrayList<>();

    @Option(
            names = "--sequence",
            paramLabel = "N",
            description = "The build's number, so that a late or repeated notice changes nothing.")
    private @Nullable Long sequence;

    @Option(
            names = {"-d", "--detach"},
            description = "Print the deployments' IDs and return at once.")
    private boolean detach;

    @Option(
            names = {"-m", "--message"},
            paramLabel = "TEXT",
            description = "Say why, for the history.")
    private @Nullable String message;

    AnnounceCommand(Context context) {
        super(context);
    }

    @Override
    public Integer call() {
        if (Stream.of(url, path, blob, image, flist, glance)
                        .filter(Objects::nonNull)
                        .count()
                != 1) {
            throw misuse("give one of --url, --path, --blob, --image, --flist and --glance");
        }
        Route route = Route.of("artifacts", name).with("message", message);
        Json answer = gateway()
                .post(
                        path == null ? route : context.uploader().upload(Path.of(""), path, route),
                        Json.object()
                                .with("url", url)
                                .with("path", path)
                                .with("blob", blob)
                                .with("image", image)
                                .with("flist", flist)
                                .with("glance", glance)
                                .with("revision", glance)
                                .with("sha256", sha256)
                                .with("mirrors", mirrors.isEmpty() ? null : mirrors)
                                .with("sequence", sequence));
        List<Json> started = answer.list("deployments");
        List<Json> skipped = answer.list("skipped");
        if (started.isEmpty() && skipped.isEmpty()) {
            return reportNoFollower(answer);
        }
        Following following = new Following(context, detach).unlessItIsHeld();
        Following.Followed followed = following.followAll(started);
        var repeated = new RepeatedAnnouncement(context, following, name, Objects.requireNonNullElse(sequence, 0L));
        List<RepeatedAnnouncement.Report> reports =
                skipped.stream().map(repeated::report).toList();
        if (context.wantsJson()) {
            context.printJson(answer.with("deployments", followed.deployments())
                    .with(
                            "skipped",
                            reports.stream()
                                    .map(RepeatedAnnouncement.Report::json)
                                    .toList()));
        }
        return followed.ok() && reports.stream().allMatch(RepeatedAnnouncement.Report::ok) ? 0 : 1;
    }

    private int reportNoFollower(Json answer) {
        // A gateway of 0.1.0 gives this answer to a repeated number too.
        if (sequence != null && !answer.has("skipped")) {
            return context.show(
                    answer,
                    unused -> terminal()
                            .print("Nothing to deploy: no environment follows " + name + " and is behind build "
                                    + sequence));
        }
        throw new CommandFailedException("no environment that this token may see follows '" + name + "'"
                + (answer.has("suggestion") ? "; did you mean '" + answer.text("suggestion") + "'?" : ""));
    }
}
