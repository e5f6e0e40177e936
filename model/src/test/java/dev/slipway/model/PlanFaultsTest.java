package dev.slipway.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.slipway.schemas.plan.Plan;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PlanFaultsTest {

    @Test
    void everyFaultIsListedAtOnceWithItsPathAndLine() {
        Parsed<Plan> parsed = Plans.parse("""
                workloads:
                  web:
                    command: [app]
                    helth: {}
                    replicas: -1
                    dependsOn: [bd]
                  db:
                    command: [db]
                    command: [other]
                """);

        assertThat(parsed.faults())
                .containsExactly(
                        new Fault("workloads.web.helth", 4, "unknown key 'helth'; did you mean 'health'?"),
                        new Fault(
                                "workloads.web.replicas",
                                5,
                                "expected a whole number of at least 1, or 'all', found '-1'"),
                        new Fault(
                                "workloads.web.dependsOn",
                                6,
                                "the plan has no workload named 'bd'; did you mean 'db'?"),
                        new Fault("workloads.db.command", 9, "duplicate key 'command', first on line 8"));
        assertThat(parsed.faultAt("workloads.web.replicas", "").line()).isEqualTo(5);
        assertThat(parsed.faultAt("workloads.db.resources.cpu", "").line()).isEqualTo(7);
    }

    @Test
    void halfASurrogatePairIsRefusedInAKeyToo() {
        assertThat(Plans.parse("workloads: {web: {command: [a], files: {\"a\\ud83d\": b}}}")
                        .faults())
                .extracting(Fault::message)
                .containsExactly("text cannot hold a NUL character or half a surrogate pair");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            command: [a], update: {setle: 5s}                     | update.setle            | did you mean 'settle'?
            command: [a], update: {settle: -5s}                   | update.settle           | -5s
                        command: [a], ports: {http: {stable: 70000}}          | ports.http.stable       | 65535
            command: [a], ports: {http: {hosts: ['*.a.example']}} | ports.http.hosts[0]     | wildcard
            command: [a], ports: {http: {hosts: ['http://a.b']}}  | ports.http.hosts[0]     | without a scheme
            command: [a], ports: {http: {servedOn: [edge]}}       | ports.http.servedOn     | needs 'stable' or 'hosts'
            command: [a], ports: {h: {stable: 81, certificate: c}} | ports.h.certificate    | needs 'hosts'
            command: [a], ports: {h: {hosts: [a.b], proxy: tcp}}  | ports.h.proxy           | http or h2c
            command: [a], ports: {a: {stable: 81}, b: {stable: 81}} | ports.b.stable        | also taken
            command: [a], update: {canary: {}}                    | update.canary           | would go on at once
            command: [a], update: {canary: {traffic: 0.1, approve: true}} | update.canary.traffic | such as 10%
            command: [a], update: {canary: {replicas: 2, approve: true}} | update.canary.replicas | found '2'
            command: [a], volumes: {d: /d}, update: {canary: {approve: true}} | update.canary | use 'waves'
            command: [a], update: {waves: [{approve: true}]}      | update.waves[0]         | either 'nodeLabels' or 'share'
            command: [a], update: {maxFailedNodes: 1}             | update.maxFailedNodes   | needs 'replicas: all'
            command: [a], replicas: '${var:N}'                    | replicas                | the variable N is not set
            comand: [a]                                           | comand                   | did you mean 'command'?
            command: [a], depends_on: []                          | depends_on              | did you mean 'dependsOn'?
            command: [a], environment: {}                         | environment             | did you mean 'env'?
            command: a b                                          | command                 | expected a list
            command: ['']                                         | command[0]              | the program to run
            command: [a, {b: c}]                                  | command[1]              | put it in quotes
            command: [a, "\\0"]                                   | command[1]              | NUL
            replicas: 1                                           | command                 | needs a 'command'
            artifact: {url: 'http://h/a.tar.gz'}                  | command                 | needs a 'command'
            type: contaner, artifact: {image: nginx}              | type                    | did you mean 'container'?
            type: container                                       | artifact                | needs an image
            artifact: {image: nginx}                              | artifact.image          | type: container
            artifact: {url: 'http://h/a', sha256: }               | artifact.sha256         | found nothing
            artifact: {blob: abababababababababababababababababababababababababababababababab, mirrors: ['http://m']} | artifact.mirrors | an upload
            artifact: {blob: abababababababababababababababababababababababababababababababab, auth: login} | artifact.auth | an upload
            command: [a], volumes: {a: state, b: state/b}         | volumes.b               | inside volumes.a
            artifact: {git: x}                                    | artifact.git            | expected a mapping
            command: [a], artifact: {git: {ref: main}}            | artifact.git            | expected 'url'
            command: [a], artifact: {git: {url: 'git://h/r', output: ../x}} | artifact.git.output     | inside the checkout
            command: [a], artifact: {git: {url: 'git@h:r'}, auth: key} | artifact.auth           | ssh uses the keys
            command: [a], artifact: {git: {url: 'git://h/r'}, revision: abc} | artifact.revision       | a whole commit ID
            command: [a], artifact: {git: {url: 'git://h/r'}, follow: app} | artifact.follow         | needs 'git.ref'
            artifact: {git: {url: 'git://h/r'}}                   | command                 | needs a 'command'
            artifact: {url: 'http://h/a', revision: abc}          | artifact.revision       | needs 'git' or 'glance'
            artifact: {glance: x, auth: login}                    | artifact.auth           | clouds.yaml
            type: container, artifact: {flist: 'http://h/a.fl'}   | command                 | no entrypoint
            type: vm, artifact: {flist: 'http://h/a.fl'}          | artifact                | needs a disk image
            type: heat                                            | artifact                | needs a HOT template
            type: heat, artifact: {git: {url: 'git://h/r'}}       | artifact.git            | expected 'output'
            type: heat, artifact: {url: 'http://h/a'}, env: {A: b} | env                     | does not apply to a stack
            command: [a], parameters: {a: b}                      | parameters              | needs 'type: heat'
            artifact: {strip: 1}                                  | artifact                | expected a source
            artifact: 'http://h/a'                                | artifact                | expected a mapping
            artifact: {path: app.jar}                             | artifact.path           | nothing was uploaded
            artifact: {url: 'http://h/a', image: nginx}           | artifact.image          | expected one source
            artifact: {url: 'ftp://h/a'}                          | artifact.url            | http:// or https://
            artifact: {url: 'http://h:99999/a'}                   | artifact.url            | port
            artifact: {url: 'http://h/a b'}                       | artifact.url            | %20
            artifact: {url: 'http://h/a', sha256: abc}            | artifact.sha256         | 64 hexadecimal digits
            artifact: {url: 'http://h/a', mirrors: ['http://m']}  | artifact.mirrors        | mirrors need 'sha256'
            artifact: {url: 'http://h/a', name: ../a}             | artifact.name           | without folders
            command: [a], health: {http: /}                       | health.http             | needs a port
            command: [a], ports: {a: , b: }, health: {http: /}    | health.http             | say which
            command: [a], ports: {pg: }, health: {tcp: gp}        | health.tcp              | did you mean 'pg'?
            command: [a], ports: {pg: }, health: {http: healthz}  | health.http             | such as /healthz
            command: [a], ports: [80], health: {http: /}          | ports                   | expected a mapping
            command: [a], health: {startTimeout: 1m}              | health.startTimeout     | needs a check
            command: [a], health: {command: []}                   | health.command          | expected the program
            command: [a], health: {command: [b], scheme: https}   | health.scheme           | for an http check
            command: [a], health: {command: [b], interval: 1ms}   | health.interval         | at least 100ms
            command: [a], health: {command: ["${secret:a}"]}      | health.command[0]       | list of processes
            command: [a], health: {disabled: true}                | health.disabled         | only a container
            command: [a], ports: {a: {protocol: udp}}, health: {tcp: a} | health.tcp        | a UDP port
            command: [a], ports: {a: }, health: {http: /, headers: {X: é}} | health.headers.X | one line of ASCII
            command: [a], lifecycle: job, health: {minUptime: 1s} | health                  | does not apply to a job
            command: [a], lifecycle: job, ports: {a: }            | ports                   | does not apply to a job
            command: [a], ports: {a: {target: 80}}                | ports.a.target          | ${PORT_A}
            command: [a], ports: {a: {published: 0}}              | ports.a.published       | from 1 to 65535
            command: [a], ports: {a: {published: 1}, b: {published: 1}} | ports.b.published | also published
            command: [a], ports: {a: {published: 1}}, replicas: 2, node: n | ports.a.published | cannot share port 1
            command: [a], vm: {disk: 1G}                          | vm                      | needs 'type: vm'
            type: vm, artifact: {url: 'http://h/a'}, vm: {sshKeys: [id_rsa.pub]} | vm.sshKeys[0] | a public key
            type: vm, artifact: {url: 'http://h/a'}, vm: {disposable: no} | vm.disposable | true or false
            type: vm, artifact: {url: 'http://h/a'}, resources: {memory: 2Mi} | resources.memory | at least 16Mi
            type: vm, artifact: {url: 'http://h/a'}, env: {A: b}  | env                     | does not apply to a VM
            type: vm, artifact: {url: 'http://h/a'}, ports: {a: } | ports.a                 | needs 'target'
            command: [a], files: {a/../../b: x}                   | files.a/../../b         | inside the working folder
            command: [a], files: {/etc/passwd: x}                 | files./etc/passwd       | inside the working folder
            command: [a], files: {a: x, ./a: y}                   | files../a               | same path
            command: [a], files: {a: x, a/b: y}                   | files.a/b               | needs a folder
            command: [a], volumes: {data: ../x}                   | volumes.data            | '..'
            command: [a], volumes: {_disk: x}                     | volumes._disk           | expected a name
            command: [a], env: {A+B: x}                             | env.A+B                  | a variable's name
            command: [a], env: {HOSTS: a,b}                       | env                     | a value with a comma
            command: [a], env: {SLIPWAY_NODE: x}                  | env.SLIPWAY_NODE        | set by Slipway
            command: [a], env: {A: x}, secrets: {A: s}            | secrets.A               | would set A
            command: [a], env: {PORT_A: x}, ports: {a: }          | env.PORT_A              | would set PORT_A
            command: [a], ports: {a-b: , a_b: }                   | ports.a_b               | would set PORT_A_B
            command: [a], secrets: {A: ../other/s}                | secrets.A               | the name of a secret
            command: [a], node: Edge_1                            | node                    | did you mean 'edge-1'?
            command: [a], node: n, nodeLabels: {a: b}             | nodeLabels              | found both
            command: [a], replicas: 1.5                           | replicas                | a whole number
            command: [a], stopTimeout: 30                         | stopTimeout             | such as 90s
            command: [a], stallTimeout: 0s                        | stallTimeout            | above zero
            command: [a], resources: {memory: 256}                | resources.memory        | such as 256Mi
            command: [a], resources: {cpu: '0,5'}                 | resources.cpu           | 0.5
            command: [a], dependsOn: [web]                        | dependsOn               | cycle: web -> web
            """)
    void oneSlipGivesOneFaultThatNamesItsCause(String fields, String path, String message) {
        assertThat(Plans.parse("workloads: {web: {" + fields + "}}").faults())
                .singleElement()
                .satisfies(fault -> {
                    assertThat(fault.path()).isEqualTo("workloads.web." + path);
                    assertThat(fault.message()).contains(message);
                });
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "# nothing\n", "{}", "workloads:", "workloads: {}"})
    void aPlanNeedsAWorkload(String text) {
        assertThat(Plans.parse(text).faults())
                .extracting(Fault::message)
                .containsExactly("a plan needs at least one workload under 'workloads'");
    }

    @Test
    void rulesAcrossWorkloadsAlsoHoldForAPlanPutTogetherFromParts() {
        Parsed<Plan> parsed = Plans.parse("""
                workloads:
                  a: {command: [x], dependsOn: [b], node: n, ports: {p: {published: 80}}}
                  b: {command: [x], dependsOn: [c], node: other, ports: {p: {published: 80}}}
                  c: {command: [x], dependsOn: [a], node: n, ports: {p: {published: 80}}, env: {A_P_HOST: x}}
                """);

        assertThat(Plans.PARSER.check(parsed.value()))
                .extracting(Fault::message)
                .containsExactlyElementsOf(
                        parsed.faults().stream().map(Fault::message).toList())
                .containsExactlyInAnyOrder(
                        "dependency cycle: c -> a -> b -> c",
                        "both the port 'p' of 'a' and env.A_P_HOST would set A_P_HOST",
                        "port 80 is also published by workloads.a.ports.p, on the same node");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            a: 1~workloads: [unclosed      | 2 | not closed
            workloads:~\tweb: {}           | 2 | tab
            a: 1~b: "open~c: 2             | 2 | never closed
            a: 1~b: [x, ${PORT_HTTP}]      | 2 | must be in quotes
            a: 1~b: "C:\\Users"            | 2 | backslash
            a:~    b: 1~  c: 2             | 3 | indentation
            a: 1~b: *nowhere               | 2 | no anchor
            a: &self [*self]               | 1 | no anchor
            a: 1~b: !!binary aGk=          | 2 | tag
            a:~\u00A0\u00A0b: 2             | 2 | non-breaking space
            // note~{"a": 1}               | 1 | // comment
            a:\u00A01~b: 2                  | 1 | non-breaking space
            a: 1~---~b: 2                  | 3 | one document
            {"a": 1,~ "b": [2~             | 3 | not valid JSON
            """)
    void whatCannotBeReadIsRefusedWithItsLineAndAdvice(String text, int line, String advice) {
        assertThatExceptionOfType(UnreadablePlanException.class)
                .isThrownBy(() -> Plans.parse(text.replace('~', '\n')))
                .withMessageContaining(advice)
                .satisfies(e -> assertThat(e.faults().get(0).line()).isEqualTo(line));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "env: [A=hunter2]",
                "env: A=hunter2",
                "env: {A=hunter2}",
                "env: {A=hunter2: x}",
                "env: {A:hunter2}",
                "env: {A: x,hunter2}",
                "env: {A: x,hunter2,hunter2}",
                "env: {A: *hunter2}",
                "env: {A: !hunter2 }",
                "env: {A: &hunter2 }",
                "env: {A: {hunter2}}",
                "env: {A: hunter2, A: hunter2}",
                "env: {A: \"\\xhunter2\"}",
                "files: {../a: hunter2}",
                "files: {a: x,hunter2}",
                "secrets: {A: 'hunter2!'}",
                "artifact: {url: 'ftp://me:hunter2@h/a'}",
                "artifact: {url: 'http://me:hunter2/@h/a'}",
                "artifact: {url: 'http://h/a b?hunter2'}",
                "artifact: {url:http://me:hunter2@h/a}",
                "artifact: {url: http://h/a?x=1,sig=hunter2}",
                "artifact: {url: 'http://h/a', auth: 'me:hunter2'}",
                "artifact: 'http://me:hunter2@h/a'"
            })
    void noFaultRepeatsASecret(String fields) {
        List<Fault> faults;
        try {
            faults = Plans.parse("workloads: {web: {command: [a], " + fields + "}}")
                    .faults();
        } catch (UnreadablePlanException e) {
            faults = e.faults();
        }

        assertThat(faults).isNotEmpty().asString().doesNotContain("hunter2");
    }

    @Test
    void aliasesCannotExpandASmallBodyPastTheLimit() {
        String bomb = "x-0: &a0 [lol]\n"
                + IntStream.range(1, 20)
                        .mapToObj(i -> "x-%d: &a%d [%s]\n".formatted(i, i, ("*a" + (i - 1) + ",").repeat(9)))
                        .collect(joining());

        assertThatExceptionOfType(PlanTooLargeException.class)
                .isThrownBy(() -> Plans.parse(bomb))
                .withMessageContaining("aliases expanded");
    }

    @Test
    void aWorkloadHasAtMostAHundredPorts() {
        String ports = IntStream.range(0, 100).mapToObj(i -> "p" + i + ": {}").collect(joining(", "));

        assertThat(Plans.web("command: [app], ports: {" + ports + "}").getPorts())
                .hasSize(100);
        assertThat(Plans.parse("workloads: {web: {command: [app], ports: {more: {}, " + ports + "}}}")
                        .faults())
                .containsExactly(new Fault("workloads.web.ports", 1, "expected at most 100 ports, found 101"));
    }

    @Test
    void aPlanWithoutAliasesMayFillTheWholeLimitWithTheSmallestValues() {
        String plan = "workloads: {web: {command: [" + "a,".repeat(84) + "a]}}";
        PlanParser parser = new PlanParser(new PlanLimits(plan.length(), 2, 10, 5));

        assertThat(parser.plan(plan.getBytes(UTF_8), Map.of(), Plans.AS_WRITTEN).faults())
                .isEmpty();
    }

    @Test
    void eachLimitIsNamedWhenItIsPassed() {
        PlanParser parser = new PlanParser(new PlanLimits(200, 2, 10, 5));
        Map<String, String> plans = Map.of(
                "200 bytes", "#".repeat(201),
                "3 workloads", "workloads: {a: , b: , c: }",
                "11 instances", "workloads: {a: {replicas: 5}, b: {replicas: 6}}",
                "nested deeper", "x-a: &a [[[1]]]\nx-b: [[*a]]");

        plans.forEach((limit, plan) -> assertThatExceptionOfType(PlanTooLargeException.class)
                .isThrownBy(() -> parser.plan(plan.getBytes(UTF_8), Map.of(), Plans.AS_WRITTEN))
                .withMessageContaining(limit));
    }
}
