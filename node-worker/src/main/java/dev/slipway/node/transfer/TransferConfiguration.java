package dev.slipway.node.transfer;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.node.unpack.UnpackConfiguration;
import dev.slipway.origin.HttpOrigins;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;

/** Gives the node its {@link Transfers}, and the unpacker for what they bring. */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties(TransferSettings.class)
@Import(UnpackConfiguration.class)
public class TransferConfiguration {

    @Bean
    HttpOrigins httpOrigins(TransferSettings settings, Environment environment) {
        var origins = new HttpOrigins(settings.allowedHosts(), System.getenv());
        boolean runsProcesses = Binder.get(environment)
                .bind("slipway.node.allow-processes", Boolean.class)
                .orElseGet(() -> false);
        return runsProcesses ? origins : origins.withLoopbackClosedToPlans();
    }

    @Bean
    Transfers transfers(
            TransferSettings settings, HttpOrigins http, Optional<Membership> byLink, Environment environment)
            throws IOException {
        Binder binder = Binder.get(environment);
        String dataDir = binder.bind("slipway.node.data-dir", String.class)
                .orElseThrow(() -> new IllegalStateException("slipway.node.data-dir is not set"));
        String advertiseHost = text(binder, "slipway.node.advertise-host");
        Membership membership = byLink.orElseGet(() -> new SharedCredential(
                http,
                advertiseHost == null ? "127.0.0.1" : advertiseHost,
                text(binder, "slipway.node.gateway-url"),
                text(binder, "slipway.node-credential")));
        return new Transfers(
                requireNonNullElse(text(binder, "slipway.node.id"), ""),
                settings,
                Path.of(dataDir, "cache").toAbsolutePath(),
                membership,
                http);
    }

    private static @Nullable String text(Binder binder, String name) {
        String value = binder.bind(name, String.class).orElseGet(() -> "").strip();
        return value.isEmpty() ? null : value;
    }
}
