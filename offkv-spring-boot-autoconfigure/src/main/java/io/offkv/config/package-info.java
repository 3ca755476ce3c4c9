/**
 * Live configuration. A change flows one way: watch, immutable version, trial, swap, affected beans, listeners.
 *
 * <p>Not guaranteed: that two reads of the {@code Environment}, or of two fields, see the same version (use
 * {@link io.offkv.config.Live}); that every state of the store is shown; that instances change at the same instant;
 * that a value is checked for a bean that has not been built yet; that beans of child contexts are refreshed.
 */
@NullMarked
package io.offkv.config;

import org.jspecify.annotations.NullMarked;
