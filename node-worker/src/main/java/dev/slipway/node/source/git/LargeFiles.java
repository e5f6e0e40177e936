package dev.slipway.node.source.git;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.node.driver.Meter;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.machine.Turns;
import dev.slipway.node.source.FetchContext;
import dev.slipway.node.transfer.Access;
import dev.slipway.node.transfer.CachedArtifact;
import dev.slipway.node.transfer.Fetch;
import dev.slipway.node.transfer.Peers;
import dev.slipway.node.transfer.TransferListener;
import dev.slipway.node.transfer.Transfers;
import dev.slipway.origin.Credentials;
import dev.slipway.origin.HttpService;
import dev.slipway.origin.Origin;
import dev.slipway.origin.Url;
import dev.slipway.schemas.plan.Receipts;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Progress;
import dev.slipway.schemas.status.Stage;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hc.core5.http.ContentType;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Replaces a checkout's LFS pointers with their objects, which are downloads like any other. It needs no git-lfs. */
final class LargeFiles {

    private static final String MEDIA_TYPE = "application/vnd.git-lfs+json";
    private static final int LONGEST_POINTER = 1024;
    private static final int BATCH = 100;
    private static final Pattern POINTER = Pattern.compile(
            "version https://(?:git-lfs|hawser)\\.github\\.com/spec/v1\\R+oid sha256:([0-9a-f]{64})\\R+size (\\d{1,15})\\s*");

    /** Its components are named as in LFS's protocol. */
    private record Pointer(String oid, long size) {}

    private final Clone clone;
    private final FetchContext context;
    private final Transfers transfers;
    private final Access access;
    private final Map<Pointer, List<Path>> files = new LinkedHashMap<>();
    private long arrived;

    /** What an SSH server has handed out for its LFS server. */
    private String loginToTheServer = "";

    LargeFiles(Clone clone, Transfers transfers) {
        this.clone = clone;
        this.transfers = transfers;
        context = clone.context();
        // Anyone can commit a pointer.
        access = new Access(Receipts.forSubject(context.requester().environment(), "an LFS object", false));
    }

    void fetch() throws StepFailure, IOException, InterruptedException {
        for (String name : clone.list("ls-files", "-z", "--", ":(attr:filter=lfs)")) {
            notePointerIn(clone.folder().resolve(name));
        }
        if (files.isEmpty()) {
            return;
        }
        // Or a build would find its checkout dirty.
        clone.runOnList("update-index", "--assume-unchanged", "-z", "--stdin");
        List<Pointer> pointers = List.copyOf(files.keySet());
        var meter = new Meter(pointers.stream().mapToLong(Pointer::size).sum());
        try (Turns.Turn unused = clone.awaitTurn("LFS")) {
            context.enter(Stage.DOWNLOADING, "Fetching LFS objects of " + clone.remote(), meter.at(0));
            Url server = server();
            for (int first = 0; first < pointers.size(); first += BATCH) {
                fetch(pointers.subList(first, Math.min(pointers.size(), first + BATCH)), server, meter);
            }
        } catch (StepFailure e) {
            throw new StepFailure(e.code(), "could not fetch the commit's LFS objects: " + e.getMessage(), e);
        }
    }

    private void notePointerIn(Path file) throws IOException {
        if (Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS) && Files.size(file) <= LONGEST_POINTER) {
            Matcher text = POINTER.matcher(Files.readString(file, StandardCharsets.ISO_8859_1));
            if (text.matches()) {
                files.computeIfAbsent(
                                new Pointer(text.group(1), Long.parseLong(text.group(2))), unused -> new ArrayList<>())
                        .add(file);
            }
        }
    }

    private Url server() throws StepFailure, IOException, InterruptedException {
        String usual = clone.remote().address().replaceFirst("(\\.git)?/*$", ".git/info/lfs");
        String named = clone.settingsIn(".lfsconfig").get("lfs.url");
        if (named == null && clone.remote().site().scheme().equals("ssh")) {
            JsonNode answer = new SshLogin(clone).ask();
            named = answer.path("href").asString("");
            loginToTheServer = answer.path("header").path("Authorization").asString("");
        }
        return Url.parse(requireNonNullElse(named, usual))
                .orElseThrow(
                        () -> new StepFailure(
                                ErrorCode.ARTIFACT_NOT_FOUND,
                                "expected a repository over http, https or ssh, or an http or https URL as lfs.url in its .lfsconfig, and found no LFS server to ask"));
    }

    private void fetch(List<Pointer> batch, Url server, Meter meter)
            throws StepFailure, IOException, InterruptedException {
        Map<String, JsonNode> offers = Map.of();
        for (Pointer pointer : batch) {
            Optional<CachedArtifact> cached = transfers.find(pointer.oid(), access);
            if (cached.isEmpty() && offers.isEmpty()) {
                offers = offersFor(batch, server);
            }
            try (CachedArtifact object = cached.isPresent() ? cached.get() : download(pointer, offers, server, meter)) {
                for (Path file : requireNonNull(files.get(pointer))) {
                    // Into the file, which keeps its mode.
                    try (OutputStream out = Files.newOutputStream(file)) {
                        Files.copy(object.file(), out);
                    }
                }
            }
            arrived += pointer.size();
            context.progress(meter.at(arrived));
        }
    }

    private Map<String, JsonNode> offersFor(List<Pointer> batch, Url server) throws StepFailure, InterruptedException {
        Map<String, Object> request = Map.of("operation", "download", "transfers", List.of("basic"), "objects", batch);
        try (var service = new HttpService(
                clone.http().api(server, loginFor(server, loginToTheServer), MEDIA_TYPE),
                context.retries().silence())) {
            JsonNode answer = context.retries()
                    .run(
                            "the LFS server " + server,
                            reached -> service.send("POST", "/objects/batch", request, ContentType.create(MEDIA_TYPE))
                                    .json());
            Map<String, JsonNode> offers = new HashMap<>();
            answer.path("objects")
                    .forEach(object -> offers.put(
                            object.path("oid").asString(""),
                            object.path("actions").path("download")));
            return offers;
        }
    }

    private CachedArtifact download(Pointer pointer, Map<String, JsonNode> offers, Url server, Meter meter)
            throws StepFailure, InterruptedException {
        JsonNode offer = offers.getOrDefault(pointer.oid(), JsonMapper.shared().missingNode());
        Url url = Url.parse(offer.path("href").asString(""))
                .orElseThrow(() -> new StepFailure(
                        ErrorCode.ARTIFACT_NOT_FOUND,
                        "expected the object " + pointer.oid()
                                + " on the LFS server and found none; it may never have been pushed"));
        Source source = Source.newBuilder()
                .setKind(SourceKind.URL)
                .setLocation(url.toString())
                .setSha256(pointer.oid())
                .build();
        try (Origin origin = clone.http()
                .api(
                        url,
                        loginFor(
                                url,
                                offer.path("header")
                                        .path("Authorization")
                                        .asString(url.isSameSite(server) ? loginToTheServer : "")),
                        "*/*")) {
            return transfers.fetch(
                    new Fetch(source, null, access, Peers.NONE, context.stallTimeout()),
                    origin,
                    new TransferListener() {
                        @Override
                        public void downloading(Progress progress) {
                            context.progress(meter.at(arrived + progress.getBytes()));
                        }

                        @Override
                        public void verifying() {}

                        @Override
                        public void note(String message) {
                            context.note(message);
                        }
                    });
        }
    }

    /** The repository's own login goes to its own host alone. */
    private Credentials loginFor(Url url, String offered) {
        return new Credentials.Fixed(offered.isEmpty() ? clone.remote().authorizationFor(url) : offered, true);
    }
}
