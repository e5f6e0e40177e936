package dev.slipway.standalone;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;

/** Spring settings for one service. Immutable; a later value replaces an earlier one. */
final class Settings {

    static final Settings NONE = new Settings(Map.of());

    private final Map<String, String> values;

    private Settings(Map<String, String> values) {
        this.values = values;
    }

    /** A null value leaves the setting as it is. */
    Settings with(String name, @Nullable Object value) {
        return value == null ? this : with(new Settings(Map.of(name, value.toString())));
    }

    Settings with(Settings others) {
        Map<String, String> merged = new LinkedHashMap<>(values);
        merged.putAll(others.values);
        return new Settings(merged);
    }

    Map<String, String> asMap() {
        return Map.copyOf(values);
    }

    /** Above the JVM's properties and the variables, as a service has its arguments. */
    ConfigurableEnvironment asEnvironment() {
        var environment = new StandardEnvironment();
        environment.getPropertySources().addFirst(new MapPropertySource("arguments", Map.copyOf(values)));
        ConfigurationPropertySources.attach(environment);
        return environment;
    }

    /** For a call inside this JVM. They hold credentials, and so must not become the arguments of a process. */
    String[] asArguments() {
        return values.entrySet().stream()
                .map(setting -> "--" + setting.getKey() + "=" + setting.getValue())
                .toArray(String[]::new);
    }
}
