/** What the gateway knows of environments, deployments, nodes and tokens. */
@NullMarked
package dev.slipway.gateway.view;

import org.jspecify.annotations.NullMarked;
