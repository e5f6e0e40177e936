package dev.slipway.node.openstack;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Which cloud a node uses, and for whom.
 *
 * @param cloudsFile without it the node has no cloud: a file that merely lies where OpenStack's tools look is not meant
 *     for those who deploy
 * @param environments those that act with the file's rights; {@code *} stands for any run of characters
 * @param stackPrefix starts the name of every stack
 */
@ConfigurationProperties("slipway.node.openstack")
record OpenStackSettings(
        @Nullable String cloudsFile,
        @Nullable String cloud,
        @DefaultValue List<String> environments,
        @DefaultValue("slipway") String stackPrefix) {

    OpenStackSettings {
        if (!stackPrefix.matches("[A-Za-z][\\w-]{0,62}")) {
            throw new IllegalArgumentException(
                    "expected slipway.node.openstack.stack-prefix to be a letter and up to 62 letters, digits, - and _, and found '"
                            + stackPrefix + "'");
        }
    }
}
