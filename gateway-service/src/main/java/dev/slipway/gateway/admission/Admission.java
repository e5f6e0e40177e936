package dev.slipway.gateway.admission;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.blob.BlobRights;
import dev.slipway.gateway.blob.Blobs;
import dev.slipway.gateway.body.Bodies;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.settings.GatewaySettings;
import dev.slipway.gateway.view.Environments;
import dev.slipway.gateway.view.Nodes;
import dev.slipway.model.Claim;
import dev.slipway.model.Fault;
import dev.slipway.model.Names;
import dev.slipway.model.Parsed;
import dev.slipway.model.PlanLimits;
import dev.slipway.model.PlanParser;
import dev.slipway.model.PlanTexts;
import dev.slipway.model.PlanVariables;
import dev.slipway.model.Tailoring;
import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.plan.Sources;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.request.Announcement;
import dev.slipway.schemas.status.NodeStatus;
import jakarta.servlet.http.HttpServletRequest;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Parses what callers send and checks it against the nodes and the blobs. Throws a 422 with every fault at once. */
@Component
public final class Admission {

    private static final Pattern UPLOAD = Pattern.compile("sha256:([0-9a-f]{64}):(.+)", Pattern.DOTALL);

    private final PlanParser parser;
    private final Headroom headroom;
    private final Nodes nodes;
    private final Blobs blobs;
    private final BlobRights rights;
    private final Environments environments;

    Admission(GatewaySettings settings, Nodes nodes, Blobs blobs, BlobRights rights, Environments environments) {
        this.environments = environments;
        PlanLimits limits = settings.limits().ofPlans();
        this.parser = new PlanParser(limits);
        this.headroom = new Headroom(limits.maxBytes());
        this.nodes = nodes;
        this.blobs = blobs;
        this.rights = rights;
    }

    public static void requireName(String what, String name) {
        if (!Names.isDnsLabel(name)) {
            String message =
                    "expected at most 63 lower-case letters, digits and inner hyphens, and found '" + name + "'";
            throw ApiException.invalid(what + "'s name", List.of(new Fault(what, null, message)));
        }
    }

    public byte[] body(HttpServletRequest request) {
        return Bodies.read(request, headroom::holdBody);
    }

    public Parsed<Plan> plan(
            Caller caller,
            String environment,
            byte[] body,
            @Nullable List<String> uploads,
            @Nullable List<String> variables) {
        var tailoring = new Tailoring(environment, valuesByName(variables));
        Parsed<Plan> parsed = headroom.parse(body, () -> parser.plan(body, digestsByPath(uploads), tailoring));
        refuse(
                "plan",
                parsed.faults(),
                misfits(caller, environment, parsed.value().getWorkloads(), blobsOf(caller), parsed::faultAt));
        parsed.value()
                .setText(PlanTexts.keep(
                        body, requireNonNullElse(variables, List.of()), requireNonNullElse(uploads, List.of())));
        return parsed;
    }

    /** Reads the texts that an environment's versions and sessions have kept. */
    public PlanTexts texts(String environment) {
        return new PlanTexts(parser, text -> {
            byte[] body = text.getContent().getBytes(UTF_8);
            var tailoring = new Tailoring(environment, valuesByName(text.getVariables()));
            Parsed<Plan> parsed =
                    headroom.parse(body, () -> parser.plan(body, digestsByPath(text.getUploads()), tailoring));
            return parsed.faults().isEmpty() ? parsed.value().getWorkloads() : List.of();
        });
    }

    public Workload workload(
            Caller caller,
            String environment,
            String name,
            byte[] body,
            @Nullable List<String> uploads,
            @Nullable List<String> variables) {
        Parsed<Workload> parsed = headroom.parse(
                body, () -> parser.workload(name, body, digestsByPath(uploads), valuesByName(variables)));
        refuse(
                "workload",
                parsed.faults(),
                misfits(caller, environment, List.of(parsed.value()), blobsOf(caller), parsed::faultAt));
        return parsed.value();
    }

    /** For a build that a hook has heard of. Empty unless the location is what a plan could have under that key. */
    public Optional<Source> source(String key, String location) {
        return parser.source(key, location);
    }

    public Announcement announcement(Caller caller, String name, byte[] body, @Nullable List<String> uploads) {
        Parsed<Announcement> parsed =
                headroom.parse(body, () -> parser.announcement(name, body, digestsByPath(uploads)));
        refuse(
                "announcement",
                parsed.faults(),
                missingBlob(parsed.value().getSource(), blobsOf(caller))
                        .map(message -> parsed.faultAt("blob", message))
                        .stream()
                        .toList());
        return parsed.value();
    }

    /** For a plan that was put together earlier: a session's, or an old version's. Its blobs were admitted then. */
    public void check(Caller caller, String environment, Plan plan) {
        refuse("plan", parser.check(plan), misfits(caller, environment, plan));
    }

    /** Leaves out the rules across workloads, for a plan that will be merged with another. */
    public void checkEachWorkload(Caller caller, String environment, Plan plan) {
        refuse("plan", List.of(), misfits(caller, environment, plan));
    }

    private List<Fault> misfits(Caller caller, String environment, Plan plan) {
        return misfits(
                caller,
                environment,
                plan.getWorkloads(),
                blobs::keep,
                (path, message) -> new Fault(path, null, message));
    }

    private List<Fault> misfits(
            Caller caller,
            String environment,
            List<Workload> workloads,
            Predicate<String> hasBlob,
            BiFunction<String, String, Fault> faultAt) {
        Collection<NodeStatus> fleet = nodes.all();
        List<Fault> faults = new ArrayList<>();
        for (Workload workload : workloads) {
            String path = "workloads." + workload.getName() + ".";
            Fleet.check(workload, fleet)
                    .forEach(misfit -> faults.add(faultAt.apply(path + misfit.key(), misfit.message())));
            Optional.ofNullable(workload.getArtifact())
                    .map(Artifact::getSource)
                    .flatMap(source -> missingBlob(source, hasBlob)
                            .map(message -> faultAt.apply(
                                    path
                                            + (source.getKind() == SourceKind.BUILD
                                                    ? "artifact.build.blob"
                                                    : "artifact.blob"),
                                    message)))
                    .ifPresent(faults::add);
            Fleet.checkNamed(workload, fleet)
                    .forEach(misfit -> faults.add(faultAt.apply(path + misfit.key(), misfit.message())));
        }
        Stream.concat(Claim.allOf(workloads), Claim.publishedBy(workloads))
                .forEach(claim -> environments
                        .rivalFor(claim.listed(), claim.rivals(), environment)
                        .ifPresent(owner -> faults.add(faultAt.apply(
                                claim.path(),
                                claim.describe() + " belongs to "
                                        + (caller.sees(owner) ? "the environment " + owner : "another environment")))));
        return faults;
    }

    private Predicate<String> blobsOf(Caller caller) {
        return digest -> rights.keepFor(caller, digest);
    }

    /** Says the same of a blob that is another's as of one that is not there. */
    private static Optional<String> missingBlob(Source source, Predicate<String> hasBlob) {
        return Sources.upload(source)
                .filter(hasBlob.negate())
                .map(digest ->
                        "the blob has not been uploaded for this token, or has expired; PUT it to /v1/blobs/sha256:"
                                + digest);
    }

    /** A value that the parser has refused is only a guess, so nothing more is said about it. */
    private static void refuse(String what, List<Fault> written, List<Fault> misfits) {
        Set<String> refused = written.stream().map(Fault::path).collect(Collectors.toSet());
        List<Fault> faults = Stream.concat(
                        written.stream(), misfits.stream().filter(misfit -> !refused.contains(misfit.path())))
                .sorted(Comparator.comparingInt(fault -> requireNonNullElse(fault.line(), Integer.MAX_VALUE)))
                .toList();
        if (!faults.isEmpty()) {
            throw ApiException.invalid(what, faults);
        }
    }

    private static Map<String, String> digestsByPath(@Nullable List<String> uploads) {
        Map<String, String> digests = new HashMap<>();
        for (String upload : requireNonNullElse(uploads, List.<String>of())) {
            Matcher parts = UPLOAD.matcher(upload);
            if (!parts.matches()) {
                throw ApiException.badParameter("upload", "expected sha256:HEX:PATH and found '" + upload + "'");
            }
            digests.put(parts.group(2), parts.group(1));
        }
        return digests;
    }

    private static Map<String, String> valuesByName(@Nullable List<String> variables) {
        Map<String, String> values = new HashMap<>();
        for (String variable : requireNonNullElse(variables, List.<String>of())) {
            String[] parts = variable.split("=", 2);
            if (parts.length < 2 || !PlanVariables.NAME.matcher(parts[0]).matches()) {
                throw ApiException.badParameter("var", "expected NAME=VALUE, with letters, digits and _ in the name");
            } else if (values.put(parts[0], parts[1]) != null) {
                throw ApiException.badParameter("var", "expected one value for " + parts[0] + " and found two");
            }
        }
        return values;
    }
}
