/** Properties, wiring and start-up failure reports. */
@NullMarked
package io.offkv.autoconfigure;

import org.jspecify.annotations.NullMarked;
