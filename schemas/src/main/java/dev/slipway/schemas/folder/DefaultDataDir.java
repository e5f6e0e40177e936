package dev.slipway.schemas.folder;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertyResolver;

/**
 * Gives a service whose {@code data-dir} is not set the same folder wherever it is started from: {@code slipway-SERVICE}
 * in the user's folder for data. Release 0.1.0 kept it below the current folder. One that is found there stays, since
 * running workloads hold paths into it, and the default becomes a link to it.
 *
 * @param formerDefault as 0.1.0 had it
 */
public record DefaultDataDir(String service, Path formerDefault)
        implements ApplicationContextInitializer<ConfigurableApplicationContext> {

    private static final Logger log = LoggerFactory.getLogger(DefaultDataDir.class);

    @Override
    public void initialize(ConfigurableApplicationContext context) {
        var settings = context.getEnvironment();
        if (Binder.get(settings).bind(setting(), String.class).isBound()) {
            return;
        }
        try {
            String folder = locate(settings).toString();
            log.info("The {} keeps its data in {}", service, folder);
            settings.getPropertySources().addLast(new MapPropertySource("defaultDataDir", Map.of(setting(), folder)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Path locate(PropertyResolver variables) throws IOException {
        Path shared = sharedDataFolder(variables);
        Path folder = shared.resolve("slipway-" + service);
        if (Files.isDirectory(formerDefault)) {
            Path former = formerDefault.toRealPath();
            if (!Files.exists(folder, LinkOption.NOFOLLOW_LINKS)) {
                Files.createDirectories(shared);
                Files.createSymbolicLink(folder, former);
            } else if (!Files.exists(folder) || !Files.isSameFile(folder, former)) {
                throw new IllegalStateException("both %s and %s may hold its data; name one of them in %s"
                        .formatted(former, folder, setting()));
            }
        }
        if (Files.isSymbolicLink(folder) && !Files.exists(folder)) {
            throw new IllegalStateException("its data is in %s, which is missing; put that back, or delete the link %s"
                    .formatted(Files.readSymbolicLink(folder), folder));
        }
        return Files.exists(folder) ? folder.toRealPath() : folder;
    }

    /** As the XDG base directory specification has it, which ignores a path that is not absolute. */
    private Path sharedDataFolder(PropertyResolver variables) {
        Path chosen = Path.of(variables.getProperty("XDG_DATA_HOME", ""));
        if (chosen.isAbsolute()) {
            return chosen;
        }
        Path home = Path.of(variables.getProperty("HOME", variables.getProperty("user.home", "")));
        if (!home.isAbsolute()) {
            throw new IllegalStateException("its user has no home folder; set " + setting());
        }
        return home.resolve(".local/share");
    }

    private String setting() {
        return "slipway." + service + ".data-dir";
    }
}
