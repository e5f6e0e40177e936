package dev.slipway.node.transfer;

import dev.slipway.delta.BoundedFolder;
import dev.slipway.delta.DeltaStore;
import dev.slipway.delta.Jobs;
import dev.slipway.delta.Offer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpStatus;
import org.apache.hc.core5.http.io.HttpRequestHandler;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.protocol.HttpContext;
import tools.jackson.databind.json.JsonMapper;

/**
 * Makes deltas for other nodes, between two files of the cache that the asker may both have. They are exact, so the asker need not
 * believe this node. It answers as a gateway does.
 */
final class DeltaRequests implements HttpRequestHandler, AutoCloseable {
    private static final String DIGEST = "[0-9a-f]{64}";
    private static final Pattern QUESTION = Pattern.compile(DeltaMakers.PATH
            + "\\?to=(?<to>%1$s)&from=(?<from>%1$s(,%1$s){0,2})(&receipts=(?<receipts>%1$s(,%1$s){0,7}))?&wait=(?<wait>true|false)"
                    .formatted(DIGEST));
    private static final Pattern DELTA =
            Pattern.compile(DeltaMakers.PATH + "/sha256:(?<delta>%1$s)\\?to=(?<to>%1$s)".formatted(DIGEST));
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(1);

    private final Cache cache;
    private final Membership.PeerDoor door;
    private final DeltaStore store;
    private final Jobs<Offer> jobs = new Jobs<>("transfer-deltas", 1);

    DeltaRequests(Cache cache, Membership.PeerDoor door, BoundedFolder folder) {
        this.cache = cache;
        this.door = door;
        store = new DeltaStore(folder, cache::makeRoom, true);
    }

    @Override
    public void handle(ClassicHttpRequest request, ClassicHttpResponse response, HttpContext context)
            throws IOException {
        Matcher question = QUESTION.matcher(request.getPath());
        Matcher delta = DELTA.matcher(request.getPath());
        response.setCode(HttpStatus.SC_NOT_FOUND);
        try {
            if (request.getMethod().equals("GET") && question.matches()) {
                answer(question, request, response, context);
            } else if (request.getMethod().equals("GET")
                    && delta.matches()
                    && door.admit(request, context, delta.group("to"), Access.ANY)
                            .isPresent()) {
                Optional<Path> file = store.file(delta.group("delta"));
                if (file.isPresent()) {
                    PeerRequests.serve(file.get(), request, response);
                }
            }
        } catch (InterruptedException e) {
            throw PeerRequests.stopping();
        }
    }

    @Override
    public void close() {
        jobs.close();
    }

    private void answer(Matcher question, ClassicHttpRequest request, ClassicHttpResponse response, HttpContext context)
            throws InterruptedException {
        String target = question.group("to");
        String receipts = question.group("receipts");
        Access shown = receipts == null ? Access.ANY : new Access(List.of(receipts.split(",")));
        if (door.admit(request, context, target, shown)
                .filter(access -> cache.mayPassOn(target, access))
                .isEmpty()) {
            return;
        }
        for (String base : question.group("from").split(",")) {
            if (door.admit(request, context, base, Access.ANY)
                    .filter(access -> cache.contains(base, access))
                    .isPresent()) {
                offer(base, target, Boolean.parseBoolean(question.group("wait")), response);
                return;
            }
        }
    }

    private void offer(String base, String target, boolean wait, ClassicHttpResponse response)
            throws InterruptedException {
        try {
            Optional<Offer> ready = store.find(base, target);
            Offer offer = ready.isPresent()
                    ? ready.get()
                    : jobs.ask(List.of(base, target), () -> make(base, target))
                            .get(wait ? LONGEST_WAIT.toMillis() : 0, TimeUnit.MILLISECONDS);
            response.setCode(HttpStatus.SC_OK);
            response.setEntity(
                    new ByteArrayEntity(JsonMapper.shared().writeValueAsBytes(offer), ContentType.APPLICATION_JSON));
        } catch (TimeoutException notYet) {
            response.setCode(HttpStatus.SC_ACCEPTED);
        } catch (ExecutionException none) {
            response.setCode(HttpStatus.SC_NOT_FOUND);
        }
    }

    private Offer make(String base, String target) throws IOException, InterruptedException {
        try (CachedArtifact from = cache.find(base).orElseThrow();
                CachedArtifact to = cache.find(target).orElseThrow()) {
            return store.make(new DeltaStore.Known(base, from.file()), new DeltaStore.Known(target, to.file()));
        }
    }
}
