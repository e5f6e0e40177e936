/** Sets a command of Slipway up as a service of this machine. */
@NullMarked
package dev.slipway.standalone.systemd;

import org.jspecify.annotations.NullMarked;
