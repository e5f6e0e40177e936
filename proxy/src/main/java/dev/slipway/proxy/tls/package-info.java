/** Certificates, from secrets and from an ACME server. */
@NullMarked
package dev.slipway.proxy.tls;

import org.jspecify.annotations.NullMarked;
