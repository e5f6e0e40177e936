package dev.slipway.standalone;

import dev.slipway.node.NodeApplication;
import dev.slipway.node.link.Joiner;
import dev.slipway.node.link.LinkFiles;
import dev.slipway.node.link.LinkNews;
import dev.slipway.node.link.LinkRefusedException;
import dev.slipway.schemas.journal.LinkEntry;
import dev.slipway.schemas.link.InviteToken;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.context.PayloadApplicationEvent;

/** A worker that reaches its cluster through a gateway. */
final class LinkedNode {

    private static final String SETTINGS = "node.properties";
    private static final Pattern SITE = Pattern.compile("(https?://([A-Za-z0-9.-]+|\\[[0-9A-Fa-f:.]+])(:\\d{1,5})?)/*");
    private static final Pattern LOOPBACK = Pattern.compile("localhost|127(\\.\\d+){3}|\\[::1]");

    private final DataFolder folder;

    LinkedNode(DataFolder folder) {
        this.folder = folder;
    }

    static boolean isUrl(String join) {
        return join.matches("(?i)https?://.*");
    }

    /** Makes the folder a node's of that installation, and remembers the settings for later starts. */
    void join(String url, @Nullable String invite, @Nullable String id, Settings settings)
            throws IOException, InterruptedException {
        InviteToken token = invite == null
                ? null
                : InviteToken.parse(invite)
                        .orElseThrow(
                                () -> new CannotRunException(
                                        "Expected an invite as `slipway nodes invite` prints it, and found one that is cut short or mistyped."));
        try {
            new Joiner(folder.root(), System.getenv(), System.out::println).join(checked(url), token, id);
            if (token != null || !settings.asMap().isEmpty()) {
                remember(token == null ? remembered().with(settings) : settings);
            }
        } catch (LinkRefusedException e) {
            throw new CannotRunException(String.valueOf(e.getMessage()), e);
        }
    }

    /** Ends only by throwing. */
    void run(@Nullable String id, Settings settings, ExtraSettings extra) throws IOException {
        LinkEntry entry = new LinkFiles(folder.root())
                .entry()
                .orElseThrow(() -> new CannotRunException(
                        "The record of this node's link is damaged. Run the command with which it joined again."));
        if (id != null && !id.equals(entry.getNode())) {
            throw new CannotRunException(
                    "%s is the folder of node %s, not of %s.".formatted(folder.root(), entry.getNode(), id));
        }
        Settings wiring =
                Settings.NONE.with("slipway.node.id", entry.getNode()).with("slipway.node.data-dir", folder.root());
        extra.refuse(wiring.asMap().keySet());
        var process = new Foreground(
                folder,
                remembered().with(settings),
                "Stopping node " + entry.getNode() + ". Its workloads go on running.");
        process.startService(
                "node",
                () -> NodeApplication.linked(entry.getAllowProcesses()).listeners(event -> {
                    if (event instanceof PayloadApplicationEvent<?> told
                            && told.getPayload() instanceof LinkNews news) {
                        process.say(news.line());
                    }
                }),
                wiring);
        process.parts().awaitFailure();
    }

    private static String checked(String url) {
        Matcher site = SITE.matcher(url.strip());
        if (!site.matches() || URI.create(site.group(1)).getHost() == null) {
            throw new CannotRunException(
                    "Expected to join a URL such as https://deploy.example:7443, without a path or a login.");
        }
        if (url.startsWith("http:") && !LOOPBACK.matcher(site.group(2)).matches()) {
            throw new CannotRunException(
                    "A link to another machine needs https. Start the gateway with --expose, or put TLS in front of it.");
        }
        return site.group(1);
    }

    private Settings remembered() throws IOException {
        var lines = new Properties();
        if (Files.exists(folder.resolve(SETTINGS))) {
            lines.load(
                    new StringReader(Files.readString(folder.resolve(SETTINGS)).replaceFirst("\\A\uFEFF", "")));
        }
        Settings settings = Settings.NONE;
        for (String name : lines.stringPropertyNames()) {
            settings = settings.with(name, lines.getProperty(name).strip());
        }
        return settings;
    }

    private void remember(Settings settings) throws IOException {
        if (!settings.asMap().equals(remembered().asMap())) {
            var lines = new Properties();
            lines.putAll(settings.asMap());
            var text = new StringWriter();
            lines.store(text, " The settings with which this node joined. An argument overrides one for that start.");
            Path draft = Files.writeString(
                    folder.resolve(SETTINGS + ".new"),
                    text.toString(),
                    StandardOpenOption.CREATE,
                    StandardOpenOption.TRUNCATE_EXISTING,
                    StandardOpenOption.SYNC);
            Files.move(draft, folder.resolve(SETTINGS), StandardCopyOption.ATOMIC_MOVE);
        }
    }
}
