/** Runs a disk image as a virtual machine on QEMU. */
@NullMarked
package dev.slipway.node.driver.vm;

import org.jspecify.annotations.NullMarked;
