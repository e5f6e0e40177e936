/** Puts a tree together from one of ThreeFold's flists and the blocks that it names. */
@NullMarked
package dev.slipway.node.source.flist;

import org.jspecify.annotations.NullMarked;
