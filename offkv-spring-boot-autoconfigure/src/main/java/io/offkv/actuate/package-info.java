/** Health, the {@code offkv} endpoint and meters. */
@NullMarked
package io.offkv.actuate;

import org.jspecify.annotations.NullMarked;
