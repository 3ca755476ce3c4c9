/** A demo of offkv. */
@NullMarked
package io.offkv.sample;

import org.jspecify.annotations.NullMarked;
