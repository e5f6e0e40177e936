package dev.slipway.cli.command;

import dev.slipway.cli.api.GatewayUrl;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.terminal.Shell;
import dev.slipway.cli.terminal.Terminal;
import dev.slipway.cli.terminal.Units;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;

/** Tells how a machine joins with an invite that has just been created. */
record JoinInstructions(Json invite) {

    /** Standard output gets nothing but the command, so that a script can take it. */
    void print(Terminal terminal) {
        terminal.print(command());
        notes().forEach(terminal::note);
    }

    private String command() {
        return "slipway node --join " + Shell.quote(invite.text("url")) + " --invite "
                + Shell.quote(invite.text("token")) + " --data ~/slipway-data";
    }

    private List<String> notes() {
        GatewayUrl url = new GatewayUrl(invite.text("url"));
        List<String> notes = new ArrayList<>();
        notes.add((invite.has("id")
                        ? "Run that on " + invite.text("id") + ". It works once"
                        : "Run that on each machine. It works for " + Units.count(invite.number("uses"), "node"))
                + ", and is not shown again.");
        invite.time("expiresAt")
                .ifPresent(time -> notes.add("It expires at " + time.truncatedTo(ChronoUnit.SECONDS) + "."));
        if (!invite.flag("allowProcesses")) {
            notes.add("The node will run no processes. To let it, invite it with --allow-processes.");
        }
        if (url.isLoopback()) {
            notes.add("Only this machine can join, since " + url
                    + " is a loopback address. For others, start Slipway with --expose and --public-url.");
        } else if (!url.isHttps()) {
            notes.add(
                    "A node joins another machine only over https. Start Slipway with --expose, or put TLS in front of it and set --public-url.");
        }
        // With -k, curl skips the authorities and still checks the pin.
        String trust = invite.has("curlPin") && url.isHttps()
                ? "-k --pinnedpubkey " + Shell.quote(invite.text("curlPin")) + " "
                : "";
        notes.add("On a machine that has only Java:");
        notes.add("  curl -f " + trust + Shell.quote(url + "/node.tar.gz") + " | tar xz && slipway-node/bin/"
                + command());
        return notes;
    }
}
