/** TLS between parties that know each other's public keys. It needs nothing but the JDK. */
@NullMarked
package dev.slipway.trust;

import org.jspecify.annotations.NullMarked;
