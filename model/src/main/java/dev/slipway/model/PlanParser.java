package dev.slipway.model;

import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.request.Announcement;
import dev.slipway.schemas.wire.AvroBytes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import tools.jackson.databind.json.JsonMapper;

/**
 * Reads plans, single workloads and announcements from YAML or JSON, and finds all their faults in one go. Safe for
 * many threads.
 *
 * <p>Each reading method throws {@link UnreadablePlanException} or {@link PlanTooLargeException} when it cannot go on.
 * Its {@code uploads} lead from an {@code artifact.path}, as written, to the digest of the blob that stands for it.
 */
public final class PlanParser {

    private static final String WORKLOADS = "workloads";
    private static final String NO_WORKLOADS = "a plan needs at least one workload under 'workloads'";

    private final PlanLimits limits;

    static {
        AvroBytes.trustGeneratedClasses();
    }

    public PlanParser(PlanLimits limits) {
        this.limits = limits;
    }

    public Parsed<Plan> plan(byte[] body, Map<String, String> uploads, Tailoring tailoring) {
        Field root = read(body, "");
        Findings findings = root.findings();
        Section top = topLevel(root, "{workloads: {web: ...}}", List.of("environment", WORKLOADS, "overrides"));
        top.get("environment").ifPresent(Field::dnsLabel);
        Field merged = Overrides.apply(top.getOrBlank(WORKLOADS), top.getOrBlank("overrides"), tailoring.environment());
        Map<String, Field> fields = VariableFiller.fill(merged, tailoring.variables(), limits.maxBytes())
                .entries("{web: {command: [bin/app]}}");
        if (fields.isEmpty()
                && !findings.doubts(WORKLOADS)
                && (top.lacks(WORKLOADS) || top.get(WORKLOADS).isPresent())) {
            findings.add(WORKLOADS, NO_WORKLOADS);
        }
        WorkloadReader reader = new WorkloadReader(uploads);
        List<Workload> workloads = new ArrayList<>();
        fields.forEach((name, field) -> {
            workloads.add(reader.read(name, field));
            if (workloads.size() > limits.maxWorkloads()) {
                throw new PlanTooLargeException(
                        findings.faultAt(WORKLOADS, over(fields.size(), WORKLOADS, limits.maxWorkloads())));
            }
        });
        requireWithinLimits(workloads, findings);
        new PlanRules(workloads, findings).check();
        return new Parsed<>(new Plan(workloads, null), findings);
    }

    /** The body is what a plan has under the workload's name, and paths start with {@code workloads.NAME}. */
    public Parsed<Workload> workload(
            String name, byte[] body, Map<String, String> uploads, Map<String, String> variables) {
        Field root = VariableFiller.fill(read(body, Findings.child(WORKLOADS, name)), variables, limits.maxBytes());
        Workload workload = new WorkloadReader(uploads).read(name, root);
        requireWithinLimits(List.of(workload), root.findings());
        new PlanRules(List.of(workload), root.findings()).checkAlone();
        return new Parsed<>(workload, root.findings());
    }

    /** The body is a source with its digest, and perhaps a {@code sequence}. */
    public Parsed<Announcement> announcement(String name, byte[] body, Map<String, String> uploads) {
        Field root = read(body, "");
        if (!Names.isDnsLabel(name)) {
            root.findings().add(new Fault("", null, "the artifact's name: " + Names.notADnsLabel(name)));
        }
        Section fields =
                topLevel(root, "{url: https://host/app.tar.gz, sha256: ...}", SourceReader.keysWith("sequence"));
        Source source = new SourceReader(uploads).read(fields, false);
        if (source.getBuild() != null) {
            root.findings()
                    .add(
                            source.getKind() == SourceKind.GIT ? "git" : "build",
                            "only a plan says how to build, beyond 'git.build' and 'git.output'");
        }
        fields.get("git")
                .flatMap(GitReader::pollIn)
                .ifPresent(poll -> poll.fault("only a plan has a repository polled"));
        String pin =
                source.getKind() == SourceKind.GIT || source.getKind() == SourceKind.GLANCE ? "revision" : "sha256";
        boolean pinned = (pin.equals("sha256") ? source.getSha256() : source.getRevision()) != null;
        if (source.getKind() != SourceKind.UNKNOWN && !pinned && fields.lacks(pin)) {
            root.findings().add(pin, "an announcement needs '" + pin + "', so that every follower gets the same build");
        }
        Long sequence = fields.get("sequence")
                .flatMap(field ->
                        field.as("a build number of 0 or more", word -> Field.wholeNumber(word, 0, Long.MAX_VALUE)))
                .orElse(null);
        return new Parsed<>(new Announcement(name, source, sequence, null, null), root.findings());
    }

    /** As {@code {key: location}} is read in an artifact. Empty if that has a fault. */
    public Optional<Source> source(String key, String location) {
        Field root = read(JsonMapper.shared().writeValueAsBytes(Map.of(key, location)), "");
        Source source = new SourceReader(Map.of()).read(root.section("", SourceReader.keysWith()), false);
        return root.findings().faults().isEmpty() ? Optional.of(source) : Optional.empty();
    }

    /** The faults of a plan that was put together from workloads which are each valid. They have no lines. */
    public List<Fault> check(Plan plan) {
        Findings findings = new Findings();
        if (plan.getWorkloads().isEmpty()) {
            findings.add(WORKLOADS, NO_WORKLOADS);
        }
        excess(plan.getWorkloads())
                .ifPresentOrElse(
                        message -> findings.add(WORKLOADS, message),
                        () -> new PlanRules(plan.getWorkloads(), findings).check());
        return findings.faults();
    }

    /** For a document that has been read before. */
    Node tree(byte[] body) {
        return read(body, "").node();
    }

    private Field read(byte[] body, String path) {
        if (body.length > limits.maxBytes()) {
            throw new PlanTooLargeException(
                    new Fault("", null, "the plan is over the limit of " + limits.maxBytes() + " bytes"));
        }
        String text = Encodings.decode(body);
        if (!JsonSyntax.resembles(text)) {
            return read(text, path, YamlSyntax::read);
        }
        try {
            return read(text, path, JsonSyntax::read);
        } catch (UnreadablePlanException notJson) {
            try {
                return read(text, path, YamlSyntax::read);
            } catch (UnreadablePlanException norYaml) {
                throw notJson;
            }
        }
    }

    private Field read(String text, String path, BiFunction<String, TreeBuilder, Node> syntax) {
        Findings findings = new Findings();
        Node root = syntax.apply(text, new TreeBuilder(limits, findings, path));
        findings.locate(path, root.line());
        return new Field(path, root, findings);
    }

    private static Section topLevel(Field root, String example, List<String> keys) {
        Map<String, Field> entries = root.entries(example);
        entries.keySet().removeIf(key -> key.startsWith("x-"));
        return new Section(root, entries, keys);
    }

    private void requireWithinLimits(List<Workload> workloads, Findings findings) {
        excess(workloads).ifPresent(message -> {
            throw new PlanTooLargeException(findings.faultAt(WORKLOADS, message));
        });
    }

    private Optional<String> excess(List<Workload> workloads) {
        if (workloads.size() > limits.maxWorkloads()) {
            return Optional.of(over(workloads.size(), WORKLOADS, limits.maxWorkloads()));
        }
        long instances = workloads.stream().mapToLong(Workload::getReplicas).sum();
        return instances > limits.maxInstances()
                ? Optional.of(over(instances, "instances", limits.maxInstances()))
                : Optional.empty();
    }

    private static String over(long found, String what, int limit) {
        return "the plan has " + found + " " + what + ", over the limit of " + limit;
    }
}
