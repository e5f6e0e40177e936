package dev.slipway.cli.compose;

import dev.slipway.cli.document.Document;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.io.IOUtils;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/** Reads one Compose file. Scalars stay as they were typed, so {@code 22:22} and {@code no} are text. */
final class YamlFile {

    private static final int MAX_BYTES = 4 << 20;
    private static final int MOST_VALUES = 200_000;
    private static final int DEEPEST = 64;

    private final Path file;
    private final Interpolation interpolation;
    private int values;

    private YamlFile(Path file, Interpolation interpolation) {
        this.file = file;
        this.interpolation = interpolation;
    }

    static Tree.Mapping read(Path file, Interpolation interpolation) {
        var top = new Tree.Place(file, 1, "");
        try {
            String text = IOUtils.toString(
                    new YamlUnicodeReader(new ByteArrayInputStream(VariableFiles.bytesOf(file, MAX_BYTES))));
            Optional<Node> root = new Compose(Document.settingsFor(text)).composeString(text);
            if (root.isPresent()
                    && new YamlFile(file, interpolation).convert(root.get(), 1, 0) instanceof Tree.Mapping mapping) {
                return mapping;
            }
            throw Remarks.fault(top, "expected a Compose file, with 'services'");
        } catch (MarkedYamlEngineException e) {
            throw Remarks.fault(
                    new Tree.Place(file, lineOf(e.getProblemMark()), ""), "this is not YAML: " + e.getProblem());
        } catch (YamlEngineException | StackOverflowError e) {
            throw Remarks.fault(top, "this is not YAML");
        } catch (IOException e) {
            throw Remarks.fault(top, "the file is not UTF-8 or UTF-16; save it as UTF-8");
        }
    }

    private Tree convert(Node node, int line, int depth) {
        var place = new Tree.Place(file, line, node.getTag().getValue());
        if (++values > MOST_VALUES || depth > DEEPEST) {
            throw Remarks.fault(place, "the file is too large or too deep once its aliases are expanded");
        } else if (node instanceof ScalarNode scalar) {
            return node.getTag().equals(Tag.NULL)
                    ? new Tree.Missing(place)
                    : new Tree.Scalar(place, interpolation.fill(scalar.getValue(), place));
        } else if (node instanceof SequenceNode sequence) {
            return new Tree.Sequence(
                    place,
                    sequence.getValue().stream()
                            .map(item -> convert(item, lineOf(item.getStartMark()), depth + 1))
                            .toList());
        }
        Map<String, Tree> entries = new LinkedHashMap<>();
        for (NodeTuple entry : ((MappingNode) node).getValue()) {
            int keyLine = lineOf(entry.getKeyNode().getStartMark());
            if (!(entry.getKeyNode() instanceof ScalarNode key) || entries.containsKey(key.getValue())) {
                throw Remarks.fault(new Tree.Place(file, keyLine, ""), "a key comes twice, or is not text");
            }
            entries.put(key.getValue(), convert(entry.getValueNode(), keyLine, depth + 1));
        }
        return new Tree.Mapping(place, entries);
    }

    private static int lineOf(Optional<Mark> mark) {
        return mark.map(found -> found.getLine() + 1).orElse(1);
    }
}
