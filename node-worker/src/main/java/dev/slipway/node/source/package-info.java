/** Gets artifacts from places that are more than a URL: a repository, an image service, a store of blocks. */
@NullMarked
package dev.slipway.node.source;

import org.jspecify.annotations.NullMarked;
