package dev.slipway.node.openstack;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Which cloud a node uses. What is left out is found as OpenStack's own tools find it.
 *
 * @param stackPrefix starts the name of every stack, and tells two clusters apart that share a project
 */
@ConfigurationProperties("slipway.node.openstack")
record OpenStackSettings(
        @Nullable String cloudsFile,
        @Nullable String cloud,
        @DefaultValue("slipway") String stackPrefix) {

    OpenStackSettings {
        if (!stackPrefix.matches("[A-Za-z][\\w-]{0,62}")) {
            throw new IllegalArgumentException(
                    "expected slipway.node.openstack.stack-prefix to be a letter and up to 62 letters, digits, - and _, and found '"
                            + stackPrefix + "'");
        }
    }
}
