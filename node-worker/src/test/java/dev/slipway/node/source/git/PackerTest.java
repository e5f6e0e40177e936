package dev.slipway.node.source.git;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.schemas.plan.Git;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PackerTest {

    @TempDir
    Path folder;

    @Test
    void linksStayWithinTheOutputAndGiveWayToWhatElseTheCheckoutHas() throws Exception {
        sh(
                "mkdir -p checkout/dist/bin checkout/shared; cd checkout; echo common >shared/a; ln -s a shared/b; cd dist; echo own >file;"
                        + "ln -s ../file bin/near; ln -s $PWD/file bin/absolute; ln -s ../dist/file around; ln -s ../shared lib; ln -s later dangling");

        pack("dist");

        assertThat(sh("cd out; readlink bin/near bin/absolute around dangling; cat lib/a lib/b; test ! -L lib"))
                .containsExactly("../file", "../file", "file", "later", "common", "common");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/etc/hostname", "..", "../loop"})
    void aCommitCannotLinkItsWayOutOrInACircle(String target) throws Exception {
        sh("mkdir -p checkout/dist checkout/loop; cd checkout; ln -s ../loop loop/again; ln -s " + target
                + " dist/link");

        assertThatThrownBy(() -> pack("dist")).hasMessageContaining("links that can go with the output");
    }

    @ParameterizedTest
    @ValueSource(strings = {"#!%s\\n", "#!/bin/sh\\n'''exec' %s \\\"\\$0\\\" \\\"\\$@\\\"\\n' '''\\n"})
    void aVirtualenvGetsItsPythonAndItsScriptsFindItElsewhere(String start) throws Exception {
        sh("mkdir -p checkout/venv/bin; cd checkout/venv/bin; ln -s /bin/echo python3; ln -s python3 python;"
                + "printf \"" + start + "\" $PWD/python >tool; chmod +x tool");

        pack(null, "make");

        assertThat(sh("rm -r checkout; test ! -L out/venv/bin/python3; out/venv/bin/tool an argument"))
                .containsExactly("out/venv/bin/tool an argument");
    }

    private void pack(String output, String... build) throws Exception {
        Packer.pack(
                folder.resolve("checkout"),
                new Git("main", List.of(build), output),
                build.length > 0,
                folder.resolve("artifact"));
        sh("mkdir out; tar -xzf artifact -C out");
    }

    private List<String> sh(String script) throws Exception {
        Process shell = new ProcessBuilder("sh", "-ec", script)
                .directory(folder.toRealPath().toFile())
                .redirectErrorStream(true)
                .start();
        List<String> lines = shell.inputReader().lines().toList();
        assertThat(shell.waitFor()).as("%s", lines).isZero();
        return lines;
    }
}
