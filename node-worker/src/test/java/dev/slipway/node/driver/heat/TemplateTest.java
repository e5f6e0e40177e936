package dev.slipway.node.driver.heat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.status.ErrorCode;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.yaml.snakeyaml.Yaml;

class TemplateTest {

    @Test
    void onlyTheSecretsAreHiddenAndAllElseKeepsItsMeaning() throws Exception {
        String template = """
                heat_template_version: 2018-08-31
                parameters:
                  name: &text {type: string, default: "0123"}
                  key: %s
                  token:
                    <<: *text
                    hidden: %s
                resources:
                  script:
                    properties:
                      mode: 0644
                      quoted: "no"
                      config: |
                        #!/bin/sh
                          echo é
                """;

        String hidden = Template.hide(Set.of("key", "token"), template.formatted("{type: string}", false));

        assertThat(read(hidden)).isEqualTo(read(template.formatted("{type: string, hidden: true}", true)));
        assertThat(hidden).contains("heat_template_version: 2018-08-31\n");
    }

    @Test
    void aTemplateInJsonStaysJsonAlsoIfYamlWouldRefuseItsTabs() throws Exception {
        assertThat(Template.hide(Set.of("key"), "{\n\t\"parameters\": {\n\t\t\"key\": {\"type\": \"string\"}}}"))
                .isEqualTo("{\"parameters\":{\"key\":{\"type\":\"string\",\"hidden\":true}}}");
    }

    @Test
    void withoutSecretsHeatGetsTheTemplateAsWritten() throws Exception {
        assertThat(Template.hide(Set.of(), "# ours\nresources:   {}")).isEqualTo("# ours\nresources:   {}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            parameters: {other: {type: string}} | the secret key
            {"parameters": {"key": null}}       | the secret key
            '# nothing'                         | the secret key
            parameters: {key: [                 | YAML at line 1
            """)
    void aTemplateInWhichASecretCannotBeHiddenIsRefused(String template, String cause) {
        assertThatThrownBy(() -> Template.hide(Set.of("key"), template))
                .isInstanceOfSatisfying(
                        StepFailure.class, failure -> assertThat(failure.code()).isEqualTo(ErrorCode.BAD_ARTIFACT))
                .hasMessageContaining(cause);
    }

    private static Object read(String yaml) {
        return new Yaml().load(yaml);
    }
}
