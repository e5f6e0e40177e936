package dev.slipway.node.driver.heat;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.status.ErrorCode;
import java.io.StringReader;
import java.io.StringWriter;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.Tag;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Heat shows a parameter's value to the whole project, unless the template itself declares it {@code hidden}. */
final class Template {

    private static final String PARAMETERS = "parameters";
    private static final String HIDDEN = "hidden";

    private Template() {}

    /** The template with these parameters hidden. As in Heat, it is JSON if it can be read as that, and else YAML. */
    static String hide(Set<String> secrets, String template) throws StepFailure {
        if (secrets.isEmpty()) {
            return template;
        }
        try {
            return hideInJson(secrets, JsonMapper.shared().readTree(template));
        } catch (JacksonException notJson) {
            return hideInYaml(secrets, template);
        }
    }

    private static String hideInJson(Set<String> secrets, JsonNode template) throws StepFailure {
        for (String name : secrets) {
            if (!(template.path(PARAMETERS).path(name) instanceof ObjectNode declaration)) {
                throw undeclared(name);
            }
            declaration.put(HIDDEN, true);
        }
        return template.toString();
    }

    /** It works on YAML's nodes and makes no values of them, so that a version, for one, does not turn into a date. */
    private static String hideInYaml(Set<String> secrets, String template) throws StepFailure {
        var options = new LoaderOptions();
        // An alias stays one node here, so many of them cost nothing.
        options.setMaxAliasesForCollections(Integer.MAX_VALUE);
        var yaml = new Yaml(options);
        try {
            Node root = yaml.compose(new StringReader(template));
            for (String name : secrets) {
                List<NodeTuple> declaration = mappingIn(root, PARAMETERS)
                        .flatMap(parameters -> mappingIn(parameters, name))
                        .orElseThrow(() -> undeclared(name))
                        .getValue();
                declaration.removeIf(entry -> hasKey(entry, HIDDEN));
                declaration.add(new NodeTuple(plain(Tag.STR, HIDDEN), plain(Tag.BOOL, "true")));
            }
            var text = new StringWriter();
            yaml.serialize(root, text);
            return text.toString();
        } catch (YAMLException e) {
            String where = e instanceof MarkedYAMLException fault && fault.getProblemMark() != null
                    ? " at line " + (fault.getProblemMark().getLine() + 1)
                    : "";
            throw new StepFailure(
                    ErrorCode.BAD_ARTIFACT, "expected a HOT template and found what cannot be read as YAML" + where);
        }
    }

    /** Of a key that is there twice, Heat takes the last. */
    private static Optional<MappingNode> mappingIn(Node parent, String key) {
        List<NodeTuple> entries = parent instanceof MappingNode mapping ? mapping.getValue() : List.of();
        return entries.stream()
                .filter(entry -> hasKey(entry, key))
                .reduce((earlier, later) -> later)
                .map(NodeTuple::getValueNode)
                .filter(MappingNode.class::isInstance)
                .map(MappingNode.class::cast);
    }

    private static boolean hasKey(NodeTuple entry, String key) {
        return entry.getKeyNode() instanceof ScalarNode scalar
                && scalar.getValue().equals(key);
    }

    private static ScalarNode plain(Tag tag, String text) {
        return new ScalarNode(tag, text, null, null, DumperOptions.ScalarStyle.PLAIN);
    }

    private static StepFailure undeclared(String name) {
        return new StepFailure(
                ErrorCode.BAD_ARTIFACT,
                "expected the secret " + name + " under the template's 'parameters', to hide it, and found it missing");
    }
}
