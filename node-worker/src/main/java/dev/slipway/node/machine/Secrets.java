package dev.slipway.node.machine;

import dev.slipway.node.NodeSettings;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** The secrets folder. A secret is read when it is needed, so a restart picks up a new value. */
@Component
public final class Secrets {

    private static final Logger log = LoggerFactory.getLogger(Secrets.class);

    /** Linux takes no variable above 128 KiB. */
    private static final int MAX_BYTES = 120 << 10;

    private final Path root;

    Secrets(NodeSettings settings) {
        root = settings.secretsFolder();
    }

    /** From each variable's name to its secret's value. */
    public Map<String, String> read(String environment, Map<String, String> names) throws StepFailure {
        Map<String, String> values = new HashMap<>();
        for (Map.Entry<String, String> name : names.entrySet()) {
            values.put(name.getKey(), read(environment, name.getValue(), ErrorCode.START_FAILED));
        }
        return values;
    }

    /** The values of those that can be read. */
    public List<String> readPresent(String environment, Collection<String> names) {
        List<String> values = new ArrayList<>();
        for (String name : names) {
            try {
                values.add(read(environment, name, ErrorCode.START_FAILED));
            } catch (StepFailure e) {
                log.warn("A secret cannot be masked in output: {}", e.getMessage());
            }
        }
        return values;
    }

    /** The file's text, without the byte order mark and the last line end that editors add. */
    public String read(String environment, String name, ErrorCode ifMissing) throws StepFailure {
        String expected =
                "expected the secret " + environment + "/" + name + " in the node's secrets folder and found ";
        try {
            Path file = Names.child(root.resolve(environment), name);
            if (Files.size(file) > MAX_BYTES) {
                throw new StepFailure(ifMissing, expected + "it larger than " + (MAX_BYTES >> 10) + " KiB");
            }
            return Files.readString(file).replaceFirst("\\A\uFEFF", "").replaceFirst("\\r?\\n\\z", "");
        } catch (NoSuchFileException e) {
            throw new StepFailure(ifMissing, expected + "no such file", e);
        } catch (CharacterCodingException e) {
            throw new StepFailure(ifMissing, expected + "that it is not UTF-8 text", e);
        } catch (IOException e) {
            throw new StepFailure(ifMissing, expected + "it unreadable", e);
        }
    }
}
