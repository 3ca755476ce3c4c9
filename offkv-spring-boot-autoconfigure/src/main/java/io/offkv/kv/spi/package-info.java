/**
 * What a store implements, and the pieces that stores share. Apps have no need of this package.
 *
 * <p>Key checks, limits, deadlines, retries, lease renewal and watch recovery happen above it, once for all stores.
 */
@NullMarked
package io.offkv.kv.spi;

import org.jspecify.annotations.NullMarked;
