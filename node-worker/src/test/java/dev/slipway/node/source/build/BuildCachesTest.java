package dev.slipway.node.source.build;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.node.NodeSettings;
import dev.slipway.node.driver.Drivers;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.source.FetchContext;
import dev.slipway.node.source.QuietFetchContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;

class BuildCachesTest {

    @TempDir
    Path data;

    @AutoClose
    private AnnotationConfigApplicationContext worker;

    private BuildCaches caches;

    @BeforeEach
    void start() {
        worker = new AnnotationConfigApplicationContext();
        worker.getEnvironment()
                .getPropertySources()
                .addFirst(new MapPropertySource(
                        "test",
                        Map.of(
                                "slipway.node.id",
                                "test",
                                "slipway.node.data-dir",
                                data.toString(),
                                "slipway.node.builds.cache-size",
                                "250B")));
        worker.registerBean(
                NodeSettings.class,
                () -> Binder.get(worker.getEnvironment()).bindOrCreate("slipway.node", NodeSettings.class));
        worker.registerBean(Clock.class, Clock::systemUTC);
        worker.register(Drivers.class, BuildCaches.class);
        worker.refresh();
        caches = worker.getBean(BuildCaches.class);
    }

    @Test
    void theOldestGoesWhenAllAreTooLargeButNeverOneInUse() throws Exception {
        Path oldest = build("a", Duration.ofHours(2));
        Path older = build("b", Duration.ofHours(1));

        caches.use(context("busy"), folder -> {
            Path newest = build("c", Duration.ZERO);
            assertThat(List.of(folder, older, newest)).allMatch(Files::exists);
            return folder;
        });

        assertThat(oldest).doesNotExist();
    }

    @Test
    void oneWithoutAnInstanceGoesAfterADayAndAnyOtherAfterAMonth() throws Exception {
        Files.createDirectories(data.resolve("instances/a.web.0.1"));
        Path running = build("a", Duration.ofDays(29));
        Path removed = build("b", Duration.ofDays(2));

        caches.trim();

        assertThat(running).exists();
        assertThat(removed).doesNotExist();
        build("a", Duration.ofDays(31));
        caches.trim();
        assertThat(running).doesNotExist();
    }

    private Path build(String environment, Duration ago) throws StepFailure, IOException, InterruptedException {
        Path folder = caches.use(
                context(environment),
                own -> Files.write(own.resolve("jar"), new byte[100]).getParent());
        Files.setLastModifiedTime(
                folder.resolve("size"), FileTime.from(Instant.now().minus(ago)));
        return folder;
    }

    private FetchContext context(String environment) {
        return new QuietFetchContext(null, data, environment);
    }
}
