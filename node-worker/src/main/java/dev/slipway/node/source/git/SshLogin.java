package dev.slipway.node.source.git;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.node.driver.Exit;
import dev.slipway.node.driver.SecretFiles;
import dev.slipway.node.driver.detached.Command;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Asks a repository's SSH server where its LFS objects are, and for a login to them, as git-lfs does. */
record SshLogin(Clone repository) {

    private static final Pattern ADDRESS = Pattern.compile(
            "ssh://(?<user>[^/@]+@)?[^/]*(?<path>/.*)|(?<scpUser>[^/@:]+@)?(?:\\[.*?]|[^:]*):(?<scpPath>.*)");

    /** GIT_SSH_COMMAND is a line for the shell. The answer holds a login, so it goes to a file of its own. */
    private static final String ASK =
            "ssh=${GIT_SSH_COMMAND:-$(git config core.sshCommand || echo ssh)}; eval \"exec $ssh\" '\"$@\"' '>\"$0\"'";

    private static final int MAX_ANSWER_BYTES = 64 << 10;

    /** An object with {@code href} and {@code header}. */
    JsonNode ask() throws StepFailure, IOException, InterruptedException {
        Remote remote = repository.remote();
        Matcher address = ADDRESS.matcher(remote.address());
        if (!address.matches()) {
            throw refusal();
        }
        boolean isUrl = address.group("path") != null;
        String path = address.group(isUrl ? "path" : "scpPath").replaceFirst("^/~", "~");
        Command command = repository.command();
        var memory = new SecretFiles(command.workspace());
        try {
            Path answer = memory.write("");
            List<String> words = new ArrayList<>(List.of("/bin/sh", "-c", ASK, answer.toString()));
            if (remote.site().port() != 22) {
                words.addAll(List.of("-p", Integer.toString(remote.site().port())));
            }
            words.addAll(List.of(
                    "--",
                    requireNonNullElse(address.group(isUrl ? "user" : "scpUser"), "")
                            + remote.site().host(),
                    "git-lfs-authenticate "
                            + (path.matches("[\\w./~+-]+") ? path : "'" + path.replace("'", "'\\''") + "'")
                            + " download"));
            if (command.run(words, repository.folder(), () -> 0)
                            .filter(Exit::succeeded)
                            .isEmpty()
                    || Files.size(answer) > MAX_ANSWER_BYTES) {
                throw refusal();
            }
            return JsonMapper.shared().readTree(answer);
        } catch (JacksonException e) {
            throw refusal();
        } finally {
            memory.remove();
        }
    }

    private static StepFailure refusal() {
        return new StepFailure(
                ErrorCode.ARTIFACT_DENIED,
                "expected the SSH server to answer git-lfs-authenticate and found that it does not; name the server as lfs.url in .lfsconfig");
    }
}
