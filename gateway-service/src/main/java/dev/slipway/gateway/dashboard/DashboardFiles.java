package dev.slipway.gateway.dashboard;

import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.core.io.Resource;
import org.springframework.core.io.ResourceLoader;
import org.springframework.stereotype.Component;

/** Finds the dashboard's own files, and its libraries in their JARs. */
@Component
final class DashboardFiles {

    /** With a dot only before the extension, a name cannot lead out of the folder. */
    private static final Pattern ASSET = Pattern.compile("([a-z-]+/)?[a-z-]+\\.(js|css|svg)");

    /** The versions are those in the POM. */
    private static final Map<String, String> LIBRARIES = Map.of(
            "lib/preact.js", "webjars/preact/10.27.2/dist/preact.module.js",
            "lib/hooks.js", "webjars/preact/10.27.2/hooks/dist/hooks.module.js",
            "lib/htm.js", "_static/htm/3.1.1/dist/htm.module.js",
            "lib/xterm.js", "webjars/xterm/4.9.0/lib/xterm.js",
            "lib/xterm.css", "webjars/xterm/4.9.0/css/xterm.css");

    private final ResourceLoader resources;
    private final String location;

    DashboardFiles(
            ResourceLoader resources,
            @Value("${slipway.gateway.dashboard-location:classpath:dashboard}") String location) {
        this.resources = resources;
        this.location = location;
    }

    Resource page() {
        return own("index.html");
    }

    Optional<Resource> asset(String name) {
        String library = LIBRARIES.get(name);
        if (library != null) {
            return Optional.of(resources.getResource("classpath:META-INF/resources/" + library));
        }
        return Optional.of(name).filter(ASSET.asMatchPredicate()).map(this::own).filter(Resource::isReadable);
    }

    private Resource own(String name) {
        return resources.getResource(location + "/" + name);
    }
}
