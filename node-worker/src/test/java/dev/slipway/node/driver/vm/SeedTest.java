package dev.slipway.node.driver.vm;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.node.driver.Variables;
import dev.slipway.node.driver.Workspace;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.GenerationId;
import dev.slipway.schemas.plan.Vm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.json.JsonMapper;

/** The seed's boot hook runs on a folder that stands for a guest's root, in which the test plays cloud-init's part. */
class SeedTest {

    private static final String ADA = key("ada");
    private static final String BOB = key("bob");
    private static final String OWN = key("own");

    @TempDir
    Path root;

    private Path keys;
    private String lastUserData = "";

    @BeforeEach
    void makeGuest() throws IOException {
        write("etc/passwd", "root:x:0:0::/root:/bin/sh\ndebian:x:1000:1000::/home/debian:/bin/sh\n");
        keys = write("home/debian/.ssh/authorized_keys", OWN + "\n");
    }

    @Test
    void aKeyThatLeavesThePlanStopsWorkingAndWorksAgainAfterARollback() throws IOException {
        boot(null, ADA, BOB);
        assertThat(workingKeys()).containsExactly(OWN, ADA, BOB);

        boot(null, ADA);
        boot(null, ADA);
        assertThat(workingKeys()).containsOnly(OWN, ADA);

        boot(null, ADA, BOB);
        assertThat(workingKeys()).containsOnly(OWN, ADA, BOB);

        boot(null);
        assertThat(workingKeys()).containsOnly(OWN);
    }

    @Test
    void aKeyThatTheUserDataStillHoldsGoesOnWorking() throws IOException {
        boot(null, ADA, BOB);

        boot("#cloud-config\nssh_authorized_keys: [" + BOB + "]\n");

        assertThat(workingKeys()).containsOnly(OWN, BOB);
    }

    @Test
    void aKeyThatLeavesTheUserDataStopsWorkingAtTheFirstBootWithoutIt() throws IOException {
        boot("#cloud-config\nssh_authorized_keys: [" + BOB + "]\n");
        Files.write(keys, List.of(BOB), StandardOpenOption.APPEND);

        boot(null);

        assertThat(workingKeys()).containsOnly(OWN);
    }

    @Test
    void aKeyThatTheImagesOwnSettingsHoldGoesOnWorking() throws IOException {
        write("etc/cloud/cloud.cfg.d/keys.cfg", "ssh_authorized_keys: [" + ADA + "]\n");
        boot(null, ADA);

        boot(null);

        assertThat(workingKeys()).containsOnly(OWN, ADA);
    }

    @Test
    void aKeyIsAlsoFoundBehindOptionsAndWhereSshdIsToldToLook() throws IOException {
        write("etc/ssh/sshd_config", "AuthorizedKeysFile /etc/ssh/keys/%u\n");
        boot(null, ADA);
        keys = write("etc/ssh/keys/root", "no-pty,command=\"echo no\" " + ADA + "\n");

        boot(null);

        assertThat(workingKeys()).isEmpty();
    }

    private void boot(String userData, String... sshKeys) throws IOException {
        Path seed = root.resolve("seed");
        try {
            Seed.write(
                    new Workspace(new GenerationId("shop", "web", 0, 1), seed.getParent()),
                    Vm.newBuilder().setSshKeys(List.of(sshKeys)).build(),
                    new Variables.FileContent(requireNonNullElse(userData, ""), false));
        } catch (StepFailure e) {
            throw new AssertionError(e);
        }
        String metaData = Files.readString(seed.resolve("meta-data"));
        String folder = "var/lib/cloud/instances/"
                + JsonMapper.shared().readTree(metaData).path("instance-id").asString();
        boolean isNew = !Files.exists(root.resolve(folder));
        // cloud-init reads the last boot's cloud-config before it looks at the seed, and pickles that too.
        String given = Files.readString(seed.resolve("user-data"));
        write(folder + "/obj.pkl", "\0" + metaData + given + lastUserData);
        write(folder + "/user-data.txt.i", given);
        lastUserData = given;
        Files.deleteIfExists(root.resolve("var/lib/cloud/instance"));
        Files.createSymbolicLink(root.resolve("var/lib/cloud/instance"), root.resolve(folder));

        GuestImage.run(seed, "sh", "vendor-data", root.toString());

        if (isNew) {
            Files.write(keys, List.of(sshKeys), StandardOpenOption.APPEND);
        }
    }

    private List<String> workingKeys() throws IOException {
        return Files.readAllLines(keys).stream()
                .filter(line -> !line.startsWith("#"))
                .toList();
    }

    private Path write(String path, String content) throws IOException {
        Files.createDirectories(root.resolve(path).getParent());
        return Files.writeString(root.resolve(path), content);
    }

    private static String key(String owner) {
        return "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI" + (owner + "+/").repeat(8) + "key " + owner;
    }
}
