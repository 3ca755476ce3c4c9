/** {@code mem://name}: a store inside the JVM, for tests. It lasts as long as the JVM and keeps nothing on disk. */
@NullMarked
package io.offkv.store.memory;

import org.jspecify.annotations.NullMarked;
