package dev.slipway.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.PlanText;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.Workload;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.common.NonPrintableStyle;
import org.snakeyaml.engine.v2.schema.CoreSchema;
import tools.jackson.databind.json.JsonMapper;

/**
 * Finds the text from which to go on editing a plan. That is what its author wrote, as long as that still says the same.
 * After a merge it is put together from several authors' texts, a workload at a time, and what nobody has written is
 * written out. The result is read again before it is believed.
 *
 * @param reader gives a text's workloads in this environment, or none if it has a fault
 */
public record PlanTexts(PlanParser parser, Function<PlanText, List<Workload>> reader) {

    /** Each version and each session keeps a copy. */
    private static final int MOST_BYTES = 64 << 10;

    /** Null for one that is too large to keep. Variables that it does not name are left out. */
    public static @Nullable PlanText keep(byte[] body, List<String> variables, List<String> uploads) {
        if (body.length > MOST_BYTES) {
            return null;
        }
        String text = Encodings.decode(body).replace("\r\n", "\n");
        return new PlanText(
                text,
                variables.stream()
                        .filter(variable -> text.contains("${var:" + nameOf(variable) + "}"))
                        .toList(),
                uploads);
    }

    /** With the sources that their authors wrote, in place of builds that were announced. */
    public static List<Workload> asDeclared(Plan plan, Map<String, Source> declared) {
        return plan.getWorkloads().stream()
                .map(workload -> Optional.ofNullable(declared.get(workload.getName()))
                        .map(source -> withSource(workload, source))
                        .orElse(workload))
                .toList();
    }

    /** Whether they differ in no more than the pins that a deployment has added. */
    public static boolean saysTheSame(Workload written, Workload deployed) {
        if (written.getArtifact() == null || deployed.getArtifact() == null) {
            return written.equals(deployed);
        }
        Source typed = written.getArtifact().getSource();
        Source found = deployed.getArtifact().getSource();
        return written.equals(withSource(
                deployed,
                Source.newBuilder(found)
                        .setSha256(typed.getSha256() == null ? null : found.getSha256())
                        .setRevision(typed.getRevision() == null ? null : found.getRevision())
                        .setPinState(typed.getPinState())
                        .build()));
    }

    /** The environments for which it has overrides, and so tells about. */
    public Set<String> overriddenIn(PlanText text) {
        return treeOf(text) instanceof Node.Mapping top
                        && top.entries().get("overrides") != null
                        && top.entries().get("overrides").value() instanceof Node.Mapping overrides
                ? overrides.entries().keySet()
                : Set.of();
    }

    /** @param texts the likeliest first */
    public PlanText of(List<Workload> wanted, List<PlanText> texts) {
        PlanText writtenOut = writeOut(wanted);
        return texts.stream()
                .findFirst()
                .filter(text -> says(text, wanted))
                .or(() -> spliced(wanted, Stream.concat(texts.stream(), Stream.of(writtenOut)))
                        .filter(text -> says(text, wanted)))
                .orElse(writtenOut);
    }

    private record Author(PlanText text, Outline outline, List<Workload> workloads) {

        Optional<String> pieceFor(Workload wanted) {
            return Optional.ofNullable(outline.workloads().get(wanted.getName()))
                    .filter(piece -> workloads.stream().anyMatch(written -> saysTheSame(written, wanted)));
        }
    }

    private Optional<PlanText> spliced(List<Workload> wanted, Stream<PlanText> texts) {
        List<Author> authors = texts.flatMap(text -> Outline.of(text.getContent(), treeOf(text)).stream()
                        .map(outline -> new Author(text, outline, workloadsOf(text))))
                .toList();
        List<String> pieces = new ArrayList<>();
        Set<Author> quoted = new LinkedHashSet<>(authors.stream().limit(1).toList());
        for (Workload workload : wanted) {
            authors.stream()
                    .filter(author -> author.pieceFor(workload).isPresent())
                    .findFirst()
                    .ifPresent(author -> {
                        quoted.add(author);
                        pieces.add(author.pieceFor(workload).orElseThrow());
                    });
        }
        return authors.stream()
                .findFirst()
                .map(first -> new PlanText(
                        first.outline().with(pieces),
                        firstOfEach(quoted, PlanText::getVariables, PlanTexts::nameOf),
                        firstOfEach(quoted, PlanText::getUploads, upload -> upload.replaceFirst("sha256:\\w+:", ""))));
    }

    private static List<String> firstOfEach(
            Set<Author> authors, Function<PlanText, List<String>> items, UnaryOperator<String> key) {
        Map<String, String> found = new LinkedHashMap<>();
        authors.forEach(author -> items.apply(author.text()).forEach(item -> found.putIfAbsent(key.apply(item), item)));
        return List.copyOf(found.values());
    }

    private boolean says(PlanText text, List<Workload> wanted) {
        List<Workload> written = workloadsOf(text);
        return written.size() == wanted.size()
                && wanted.stream().allMatch(one -> written.stream().anyMatch(other -> saysTheSame(other, one)));
    }

    /** A piece may have lost its anchor on the way, and the limits may be lower than they were. */
    private List<Workload> workloadsOf(PlanText text) {
        try {
            return reader.apply(text);
        } catch (UnreadablePlanException | PlanTooLargeException e) {
            return List.of();
        }
    }

    private Node treeOf(PlanText text) {
        try {
            return parser.tree(text.getContent().getBytes(UTF_8));
        } catch (PlanTooLargeException e) {
            return new Node.Scalar(1, "", true);
        }
    }

    /** It keeps the pins, since nothing tells which of them somebody has asked for. */
    private static PlanText writeOut(List<Workload> workloads) {
        DumpSettings settings = DumpSettings.builder()
                .setSchema(new CoreSchema())
                .setDefaultFlowStyle(FlowStyle.BLOCK)
                .setNonPrintableStyle(NonPrintableStyle.ESCAPE)
                .setSplitLines(false)
                .build();
        Object plan = JsonMapper.shared().treeToValue(PlanWriter.toJson(new Plan(workloads, null)), Object.class);
        return new PlanText(new Dump(settings).dumpToString(plan), List.of(), List.of());
    }

    private static Workload withSource(Workload workload, Source source) {
        Workload copy = Workload.newBuilder(workload).build();
        requireNonNull(copy.getArtifact()).setSource(source);
        return copy;
    }

    private static String nameOf(String variable) {
        return variable.split("=", 2)[0];
    }
}
