package dev.slipway.model;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.PlanText;
import dev.slipway.schemas.plan.Workload;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PlanTextsTest {

    private static final String SHOP = """
            # The shop.
            environment: shop
            workloads:
              # Keeps the orders.
              db:
                command: [db, "1"]

              # Faces the world.
              web:
                artifact: {url: "https://hub/web.jar"} # The newest.
                files:
                  run.sh: |
                    # Not a comment.

                    exec web 1

            # Anchors.
            x-unused: 1
            """;

    private final PlanTexts texts = new PlanTexts(Plans.PARSER, text -> {
        Parsed<Plan> parsed = Plans.parse(text.getContent());
        return parsed.faults().isEmpty() ? parsed.value().getWorkloads() : List.of();
    });

    @Test
    void aTextThatStillSaysTheSameComesBackAsItIsWithoutThePinsOfItsDeployment() {
        List<Workload> deployed = workloads(SHOP.replace("web.jar\"", "web.jar\", sha256: " + Plans.DIGEST));

        assertThat(texts.of(deployed, kept(SHOP)).getContent()).isEqualTo(SHOP);
    }

    @Test
    void aMergeKeepsTheCommentsOfBothAuthorsWhateverTheirIndentation() {
        String mine = SHOP.replace("web 1", "web 2");
        String theirs = "workloads:\n    # Now bigger.\n    db:\n      command: [db, \"2\"]\n";
        String merged = mine.replace("Keeps the orders.", "Now bigger.").replace("\"1\"", "\"2\"");

        assertThat(texts.of(workloads(merged), kept(mine, theirs)).getContent()).isEqualTo(merged);
    }

    @Test
    void whatNobodyHasWrittenIsWrittenOutAndWhatHasGoneGoesWithItsComment() {
        String now = "workloads: {db: {command: [db, \"1\"]}, cache: {command: [cache]}}";

        String text = texts.of(workloads(now), kept(SHOP)).getContent();

        assertThat(text)
                .contains("# The shop.", "# Keeps the orders.", "# Anchors.")
                .doesNotContain("Faces");
        assertThat(workloads(text)).isEqualTo(workloads(now));
    }

    @Test
    void aTextThatCannotBeMadeToSayItGivesWayToThePlanWrittenOut() {
        String anchored = "workloads:\n  a: &same\n    command: [one]\n  b: *same\n";
        List<Workload> now = workloads("workloads: {a: {command: [two]}, b: {command: [one]}}");

        assertThat(workloads(texts.of(now, kept(anchored)).getContent())).isEqualTo(now);
        assertThat(workloads(texts.of(now, kept("{\"workloads\": {\"a\": {\"command\": [\"one\"]}}}"))
                        .getContent()))
                .isEqualTo(now);
    }

    @Test
    void aTextIsKeptAlikeHoweverItWasSavedAndWithOnlyItsOwnVariables() {
        String text = "workloads: {web: {command: [\"${var:A}\"]}}\n# é\n";

        assertThat(PlanTexts.keep(text.replace("\n", "\r\n").getBytes(UTF_16), List.of("A=1", "B=2"), List.of()))
                .isEqualTo(new PlanText(text, List.of("A=1"), List.of()));
        assertThat(PlanTexts.keep(("#".repeat(70_000) + text).getBytes(UTF_8), List.of(), List.of()))
                .isNull();
    }

    private static List<Workload> workloads(String text) {
        return Plans.valid(text).getWorkloads();
    }

    private static List<PlanText> kept(String... contents) {
        return Stream.of(contents)
                .map(text -> new PlanText(text, List.of(), List.of()))
                .toList();
    }
}
