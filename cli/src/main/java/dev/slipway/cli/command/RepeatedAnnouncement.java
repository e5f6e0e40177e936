package dev.slipway.cli.command;

import dev.slipway.cli.api.Deployment;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Route;
import dev.slipway.cli.terminal.Line;
import dev.slipway.cli.terminal.Style;
import dev.slipway.cli.watch.Aftermath;
import dev.slipway.cli.watch.Outcome;
import java.util.List;
import java.util.Optional;

/** Finds out what became of a build in a follower that has had its number, or a higher one, already. */
final class RepeatedAnnouncement {

    /**
     * @param json the follower as the gateway described it, with the earlier {@code deployment} if that was read
     * @param ok whether the build or a newer one was shipped, or was left to run
     */
    record Report(Json json, boolean ok) {}

    private final Context context;
    private final Following following;
    private final String artifact;
    private final long sequence;

    RepeatedAnnouncement(Context context, Following following, String artifact, long sequence) {
        this.context = context;
        this.following = following;
        this.artifact = artifact;
        this.sequence = sequence;
    }

    Report report(Json follower) {
        String environment = follower.text("environment");
        long highest = follower.number("sequence");
        boolean late = highest > sequence;
        String had = environment + " has had " + (late ? "the newer build " : "build ") + highest + " of " + artifact;
        if (follower.flag("held")) {
            say(Style.BAD, had + ", but was rolled back and is held.");
            say(
                    Style.PLAIN,
                    "A newer build lifts the hold, and so does: " + context.commandLine("resume " + environment));
            return new Report(follower, false);
        }
        Optional<Deployment> earlier = follower.has("deploymentId")
                ? context.gateway()
                        .find(Route.deployment(follower.text("deploymentId")))
                        .map(Deployment::new)
                : Optional.empty();
        if (follower.flag("inForce") && (late || earlier.isEmpty())) {
            say(Style.PLAIN, "Nothing to deploy: " + environment + " runs build " + sequence + " of " + artifact + ".");
            return new Report(follower, true);
        }
        if (earlier.isEmpty()) {
            say(Style.BAD, had + ". That deployment is no longer on record, and the announced build is not what runs.");
            return new Report(follower, false);
        }
        return report(follower, earlier.get(), had);
    }

    private Report report(Json follower, Deployment earlier, String had) {
        String hadIn = had + ", in deployment " + earlier.id();
        if (!earlier.hasEnded()) {
            if (!context.wantsJson()) {
                context.terminal().note(hadIn + ", which is " + earlier.state() + ".");
            }
            Following.Followed followed = following.followAll(List.of(earlier.json()));
            return new Report(follower.with("deployment", followed.deployments().get(0)), followed.ok());
        }
        Json json = follower.with("deployment", earlier.json());
        if (!earlier.state().equals("SUCCEEDED")) {
            say(Style.BAD, hadIn + ", which did not succeed:");
            if (!context.wantsJson()) {
                Outcome.print(earlier, Aftermath.UNKNOWN, context.terminal());
            }
            say(Style.PLAIN, "To try again, announce it with a higher --sequence.");
            return new Report(json, false);
        }
        if (follower.flag("rolledBack")) {
            say(Style.BAD, hadIn + ", but was rolled back since.");
            say(Style.PLAIN, "To deploy it again, announce it with a higher --sequence.");
            return new Report(json, false);
        }
        say(Style.PLAIN, "Nothing to deploy: " + hadIn + ".");
        return new Report(json, true);
    }

    private void say(Style style, String text) {
        if (!context.wantsJson()) {
            context.terminal().print(Line.of(style, text));
        }
    }
}
