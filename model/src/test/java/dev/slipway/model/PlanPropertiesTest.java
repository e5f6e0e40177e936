package dev.slipway.model;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.plan.Plan;
import java.io.ByteArrayOutputStream;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Seeded plans. A failure names its seed, and {@code -Dslipway.seeds=N} tries N times as many. */
class PlanPropertiesTest {

    private enum Outcome {
        VALID,
        INVALID,
        UNREADABLE
    }

    private static final List<Charset> CHARSETS = List.of(UTF_8, UTF_16LE, UTF_16BE);
    private static final List<String> SLIPS = Stream.concat(
                    "{}[]:,\"'&*!|>#%@`\\\t\n\r -?0\0\u0085\u00A0\u2028\uFEFF"
                            .chars()
                            .mapToObj(Character::toString),
                    Stream.of(
                            "&a ",
                            "*a",
                            "<<: ",
                            "\n---\n",
                            "\n...\n",
                            "%YAML 1.",
                            "%TAG ! ",
                            "!!str ",
                            "!<%ff> ",
                            "? ",
                            "|9",
                            ">-",
                            "\\x",
                            "\\uD800",
                            "\\UFFFFFFFF",
                            "\\U00110000",
                            "99999999999",
                            "1e99",
                            "null"))
            .toList();

    @Test
    void aPlanThatIsWrittenInAnyStyleReadsBackEqual() {
        forSeeds(1_000, random -> {
            Plan plan = new PlanGenerator(random).plan();

            assertThat(Plans.valid(write(plan, random))).isEqualTo(plan);
        });
    }

    @Test
    void aPlanIsTheSameInEachEncodingAndWithEachLineEnd() {
        forSeeds(60, random -> {
            Plan plan = new PlanGenerator(random).plan();
            String text = write(plan, random);

            for (String form : forms(text)) {
                for (Charset charset : CHARSETS) {
                    Parsed<Plan> parsed = Plans.PARSER.plan(saved(form, charset), Map.of(), Plans.AS_WRITTEN);
                    assertThat(parsed.faults()).as("%s of %s", charset, form).isEmpty();
                    assertThat(parsed.value()).as("%s of %s", charset, form).isEqualTo(plan);
                }
            }
        });
    }

    @Test
    void aFaultIsOnTheSameLineInEachEncodingAndWithEachLineEnd() {
        forSeeds(60, random -> {
            String text = write(new PlanGenerator(random).plan(), random).replaceFirst("\\bw0\\b", "W_0");
            List<Fault> faults = Plans.parse(text).faults();

            assertThat(faults).extracting(Fault::line).contains(Encodings.lineAt(text, text.indexOf("W_0")));
            for (String form : forms(text)) {
                assertThat(Plans.PARSER
                                .plan(saved(form, pick(CHARSETS, random)), Map.of(), Plans.AS_WRITTEN)
                                .faults())
                        .isEqualTo(faults);
            }
        });
    }

    @Test
    void anyDamageGivesAPlanThatCanBeWrittenBackOrFaultsWithLinesInsideTheText() {
        Set<Outcome> seen = EnumSet.noneOf(Outcome.class);
        forSeeds(6_000, random -> {
            Charset charset = random.nextInt(5) == 0 ? pick(CHARSETS, random) : UTF_8;
            byte[] body = saved(write(new PlanGenerator(random).plan(), random), charset);
            for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
                body = damage(body, charset, random);
            }
            seen.add(check(body));
        });
        assertThat(seen).containsExactly(Outcome.values());
    }

    private static Outcome check(byte[] body) {
        Parsed<Plan> parsed;
        try {
            parsed = Plans.PARSER.plan(body, Map.of(), Plans.AS_WRITTEN);
        } catch (UnreadablePlanException e) {
            assertInside(body, e.faults());
            return Outcome.UNREADABLE;
        } catch (PlanTooLargeException e) {
            assertInside(body, e.faults());
            return Outcome.INVALID;
        }
        if (!parsed.faults().isEmpty()) {
            assertInside(body, parsed.faults());
            return Outcome.INVALID;
        }
        assertThat(Plans.valid(PlanWriter.toJson(parsed.value()).toString())).isEqualTo(parsed.value());
        return Outcome.VALID;
    }

    /** The empty line after the last line end counts: an editor shows it, and a text that stops early is faulted there. */
    private static void assertInside(byte[] body, List<Fault> faults) {
        int lines = CHARSETS.stream()
                .mapToInt(charset -> new String(body, charset).split("\r\n|\r|\n", -1).length)
                .max()
                .orElseThrow();
        assertThat(faults).as(() -> new String(body, UTF_8)).isNotEmpty().allSatisfy(fault -> {
            assertThat(fault.line()).isBetween(1, lines);
            assertThat(fault.message()).isNotBlank();
        });
    }

    private static byte[] damage(byte[] body, Charset charset, Random random) {
        int at = random.nextInt(body.length + 1);
        int from = random.nextInt(body.length + 1);
        byte[] inserted = switch (random.nextInt(8)) {
            case 0 -> new byte[] {(byte) random.nextInt()};
            case 1 -> new byte[0];
            case 2 -> Arrays.copyOfRange(body, from, Math.min(body.length, from + random.nextInt(80)));
            default -> pick(SLIPS, random).getBytes(charset);
        };
        int resume = random.nextInt(20) == 0 ? body.length : Math.min(body.length, at + random.nextInt(3));
        var damaged = new ByteArrayOutputStream();
        damaged.write(body, 0, at);
        damaged.writeBytes(inserted);
        damaged.write(body, resume, body.length - resume);
        return damaged.toByteArray();
    }

    /** As JSON, or as YAML in one of the styles of SnakeYAML's writer. */
    private static String write(Plan plan, Random random) {
        JsonNode json = PlanWriter.toJson(plan);
        if (random.nextInt(3) == 0) {
            return pick(List.of(json.toString(), json.toPrettyString().replace("\n  ", "\n\t")), random);
        }
        var settings = DumpSettings.builder()
                .setDefaultFlowStyle(pick(List.of(FlowStyle.values()), random))
                .setDefaultScalarStyle(pick(
                        List.of(
                                ScalarStyle.PLAIN,
                                ScalarStyle.PLAIN,
                                ScalarStyle.SINGLE_QUOTED,
                                ScalarStyle.DOUBLE_QUOTED),
                        random))
                .setIndent(2 + random.nextInt(3))
                .setWidth(20 + random.nextInt(100))
                .setExplicitStart(random.nextBoolean())
                .build();
        return new Dump(settings).dumpToString(JsonMapper.shared().treeToValue(json, Object.class));
    }

    /** Only UTF-8 can do without its mark. */
    private static byte[] saved(String text, Charset charset) {
        return (charset.equals(UTF_8) || text.startsWith("\uFEFF") ? text : "\uFEFF" + text).getBytes(charset);
    }

    private static List<String> forms(String text) {
        return Stream.of("\n", "\r\n", "\r")
                .map(end -> text.replace("\n", end))
                .flatMap(ended -> Stream.of(ended, "\uFEFF" + ended))
                .toList();
    }

    private static <T> T pick(List<T> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static void forSeeds(int count, Consumer<Random> property) {
        for (int seed = 0; seed < count * Integer.getInteger("slipway.seeds", 1); seed++) {
            try {
                property.accept(new Random(seed));
            } catch (RuntimeException | AssertionError | StackOverflowError e) {
                throw new AssertionError("seed " + seed + ": " + e.getMessage(), e);
            }
        }
    }
}
