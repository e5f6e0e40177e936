package dev.slipway.cli.starter;

import dev.slipway.cli.api.CommandFailedException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.xml.XMLConstants;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;

/**
 * As much of a {@code pom.xml} as tells what it builds. Only the project's own files are read.
 *
 * @param module its folder within the project: empty, or with a slash at its end
 * @param above the POM that lists it as a module, which is taken for its parent
 */
record Pom(String module, Element project, @Nullable Pom above) {

    private static final Pattern PROPERTY = Pattern.compile("\\$\\{([^}]+)}");
    private static final int DEEPEST_PROPERTY = 4;
    private static final int LONGEST_VALUE = 1_000;

    static Pom read(ProjectFolder folder, String module, @Nullable Pom above) {
        String file = module + "pom.xml";
        try {
            DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultInstance();
            factory.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
            DocumentBuilder builder = factory.newDocumentBuilder();
            // Without a handler it prints each fault itself.
            builder.setErrorHandler(new DefaultHandler());
            return new Pom(
                    module,
                    builder.parse(new ByteArrayInputStream(folder.bytes(file))).getDocumentElement(),
                    above);
        } catch (SAXException | IOException | ParserConfigurationException e) {
            throw new CommandFailedException("cannot read " + folder.root().resolve(file) + ": " + e.getMessage(), e);
        }
    }

    String artifactId() {
        return value("artifactId").orElse("app");
    }

    String packaging() {
        return value("packaging").orElse("jar");
    }

    List<String> modules() {
        return elements(project, "modules/module").map(Pom::textOf).toList();
    }

    /** The name of what it builds, without an extension. */
    String finalName() {
        return fill(inherited("build/finalName").orElse("${project.artifactId}-${project.version}"));
    }

    boolean hasPlugin(String artifactId) {
        return plugin(artifactId).isPresent();
    }

    /** The first setting of that name, in the plugin's configuration or in one of its executions. */
    Optional<String> setting(String artifactId, String name) {
        return plugin(artifactId)
                .map(plugin -> plugin.getElementsByTagName(name).item(0))
                .map(node -> fill(node.getTextContent().strip()));
    }

    /** Whether the plugin runs without being named on the command line. */
    boolean runs(String artifactId) {
        return setting(artifactId, "execution").isPresent();
    }

    boolean dependsOn(String artifactIds) {
        return elements(project, "dependencies/dependency/artifactId")
                .map(Pom::textOf)
                .anyMatch(id -> id.matches(artifactIds));
    }

    private Optional<Element> plugin(String artifactId) {
        return elements(project, "build/plugins/plugin")
                .filter(plugin ->
                        elements(plugin, "artifactId").map(Pom::textOf).anyMatch(artifactId::equals))
                .findFirst();
    }

    private String fill(String text) {
        String filled = text;
        for (int i = 0; i < DEEPEST_PROPERTY && filled.length() < LONGEST_VALUE; i++) {
            filled = PROPERTY.matcher(filled)
                    .replaceAll(found -> Matcher.quoteReplacement(property(found.group(1))
                            .filter(value -> value.length() < LONGEST_VALUE)
                            .orElse(found.group())));
        }
        return filled;
    }

    private Optional<String> property(String name) {
        return switch (name) {
            case "project.artifactId", "artifactId" -> Optional.of(artifactId());
            case "project.name" -> value("name").or(() -> Optional.of(artifactId()));
            case "project.version", "version" -> value("version").or(() -> value("parent/version"));
            case "project.parent.version" -> value("parent/version");
            case "project.build.finalName" ->
                inherited("build/finalName").or(() -> Optional.of("${artifactId}-${version}"));
            default -> inherited("properties/" + name);
        };
    }

    private Optional<String> inherited(String path) {
        return value(path).or(() -> Optional.ofNullable(above).flatMap(parent -> parent.inherited(path)));
    }

    private Optional<String> value(String path) {
        return elements(project, path).map(Pom::textOf).findFirst();
    }

    private static Stream<Element> elements(Element start, String path) {
        Stream<Element> found = Stream.of(start);
        for (String name : path.split("/")) {
            found = found.flatMap(parent -> {
                NodeList children = parent.getChildNodes();
                return IntStream.range(0, children.getLength())
                        .mapToObj(children::item)
                        .filter(child ->
                                child instanceof Element && child.getNodeName().equals(name))
                        .map(Element.class::cast);
            });
        }
        return found;
    }

    private static String textOf(Element element) {
        return element.getTextContent().strip();
    }
}
