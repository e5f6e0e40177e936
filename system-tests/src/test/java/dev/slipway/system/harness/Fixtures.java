package dev.slipway.system.harness;

import java.util.Set;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Makes the parameters of a {@link SystemTest}. JUnit closes what is in a store when the store's scope ends. */
final class Fixtures implements ParameterResolver {

    private static final Namespace NAMESPACE = Namespace.create(Fixtures.class);

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext test) {
        return Set.of(Platform.class, Environment.class, Hub.class)
                .contains(parameter.getParameter().getType());
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext test) {
        Class<?> type = parameter.getParameter().getType();
        if (type == Platform.class) {
            return platform(test);
        }
        if (type == Hub.class) {
            return hub(test);
        }
        Environment environment = platform(test).newEnvironment(hub(test));
        test.getStore(NAMESPACE).put(environment.name(), environment);
        return environment;
    }

    private static Platform platform(ExtensionContext test) {
        return test.getRoot()
                .getStore(NAMESPACE)
                .computeIfAbsent(Platform.class, key -> Platform.start("shared"), Platform.class);
    }

    private static Hub hub(ExtensionContext test) {
        return test.getStore(NAMESPACE).computeIfAbsent(Hub.class, key -> new Hub(), Hub.class);
    }
}
