package dev.slipway.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.plan.Plan;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SourcesTest {

    @ParameterizedTest
    @ValueSource(
            strings = {
                "https://ci:pw@host:8443/a/shop.git",
                "git://host/shop",
                "ssh://git@host:29418/shop",
                "git@host.example:team/shop.git",
                "host:shop"
            })
    void aRepositoryIsReachedOverHttpSshOrGit(String url) {
        assertThat(git("url: '" + url + "'").faults()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--upload-pack=x",
                "-oProxyCommand=x:a",
                "ssh://-oProxyCommand=x/a",
                "ssh://-u@h/a",
                "h:-a",
                "ext::sh -c x",
                "ext::x",
                "fd::3",
                "file:///etc",
                "file:etc",
                "/srv/shop.git",
                "../shop",
                "./a:b",
                "ftp://h/a",
                "https://h/a b",
                "https://h/a?token=hunter2"
            })
    void noOtherAddressIs(String url) {
        assertThat(git("url: '" + url + "'").faults()).singleElement().satisfies(fault -> {
            assertThat(fault.path()).isEqualTo("workloads.web.artifact.git.url");
            assertThat(fault.message()).doesNotContain("hunter2");
        });
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--upload-pack=x",
                "-b",
                "+main",
                "main:other",
                "a..b",
                "a b",
                "ma*n",
                "main^",
                "a/",
                "a.lock",
                "@{1}",
                ""
            })
    void aRefIsANameAndNothingElse(String ref) {
        assertThat(git("url: 'git://h/r', ref: '" + ref + "'").faults())
                .extracting(Fault::path)
                .containsExactly("workloads.web.artifact.git.ref");
    }

    @Test
    void aRefThatLooksLikeANumberIsText() {
        assertThat(git("url: 'git://h/r', ref: 1.10")
                        .value()
                        .getWorkloads()
                        .get(0)
                        .getArtifact()
                        .getSource()
                        .getGit()
                        .getRef())
                .isEqualTo("1.10");
    }

    @Test
    void whatIsWrittenOfThemReadsBackTheSame() {
        Plan plan = Plans.valid("""
                workloads:
                  web:
                    artifact:
                      git: {url: 'https://h/shop.git', ref: main, build: [mvn, package], output: target/shop.jar}
                      revision: %s
                      sha256: %s
                      follow: shop
                  tree: {artifact: {git: {url: 'git@h:tree', poll: 90s}}, command: [run]}
                  guest: {type: vm, artifact: {glance: 'Debian 12: cloud', revision: 0F8FAD5B-d9cb-469f-a165-70867728950e}}
                  root: {type: container, artifact: {flist: 'https://h/a.fl'}, command: [sh]}
                  net: {type: heat, artifact: {url: 'https://h/net.yaml'}, parameters: {size: 010}, secrets: {key: net-key}}
                """.formatted("ab".repeat(20), Plans.DIGEST));

        assertThat(plan.getWorkloads().get(0).getArtifact().getSource().getFileName())
                .isEqualTo("shop.jar");
        assertThat(plan.getWorkloads().get(4).getParameters()).containsEntry("size", "010");
        assertThat(Plans.valid(PlanWriter.toJson(plan).toString())).isEqualTo(plan);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        command: [a], artifact: {git: {url: 'git://h/r', env: {A: b}}}                          | needs 'build'
        command: [a], artifact: {git: {url: 'git://h/r', build: [m], cache: [/go]}}             | below ~/
        command: [a], artifact: {git: {url: 'git://h/r', build: [m], cache: [~/../etc]}}        | without '..'
        command: [a], artifact: {git: {url: 'git://h/r', build: [m], cache: [~/a, ~/a/b]}}      | inside another
        command: [a], artifact: {git: {url: 'git://h/r', build: [m], env: {A: '${secret:a}'}}}  | through 'secrets'
        command: [a], artifact: {git: {url: 'git://h/r', dockerfile: D}}                        | type: container
        command: [a], artifact: {git: {url: 'git://h/r', poll: 10ms}}                           | at least 1s
        command: [a], lifecycle: job, artifact: {git: {url: 'git://h/r', poll: 1m}}             | keeps running
        type: container, artifact: {git: {url: 'git://h/r', build: [m]}}                        | its Dockerfile
        type: container, artifact: {git: {url: 'git://h/r', context: ../a}}                     | inside the checkout
        type: container, artifact: {build: {target: live}}                                      | expected 'path'
        type: container, artifact: {image: a}, links: [bd]                                      | no workload named 'bd'
        type: container, artifact: {image: a}, links: {localhost: web}                          | other than localhost
        type: container, artifact: {image: a}, expose: [70000]                                  | such as 5432
        command: [a], links: [web]                                                              | type: container
        type: vm, artifact: {url: 'http://h/a'}, volumes: {data: /data}                         | a size
        """)
    void aKeyThatCannotWorkThereIsRefused(String fields, String cause) {
        assertThat(Plans.parse("workloads: {web: {" + fields + "}}").faults())
                .singleElement()
                .satisfies(fault -> assertThat(fault.message()).contains(cause));
    }

    @Test
    void onlyAPlanSaysHowToBuildAndWhatToPoll() {
        for (String more : List.of("poll: 1m", "build: [m], secrets: {A: db}")) {
            byte[] body =
                    ("{git: {url: 'git://h/r', " + more + "}, revision: " + "ab".repeat(20) + "}").getBytes(UTF_8);

            assertThat(Plans.PARSER.announcement("shop", body, Map.of()).faults())
                    .singleElement()
                    .satisfies(fault -> assertThat(fault.message()).startsWith("only a plan"));
        }
    }

    @Test
    void userDataIsATemplateOnlyIfItNamesAVariableOfSlipwaysOrASecret() {
        Map.of(
                        "${HOME}",
                        false,
                        "${APP_SQL_HOST}",
                        false,
                        "${VOLUME_DATA}",
                        true,
                        "${SLIPWAY_NODE}",
                        true,
                        "${secret:db}",
                        true)
                .forEach((text, templated) -> assertThat(Plans.web(
                                        "type: vm, artifact: {url: 'http://h/a'}, volumes: {data: 1G}, vm: {userData: '"
                                                + text + "'}")
                                .getVm()
                                .getTemplated())
                        .as(text)
                        .isEqualTo(templated));
    }

    private static Parsed<Plan> git(String fields) {
        return Plans.parse("workloads: {web: {command: [run], artifact: {git: {" + fields + "}}}}");
    }
}
