/**
 * Spring Cloud's service registry and discovery clients. An instance is a leased key {@code /services/<name>/<id>}.
 *
 * <p>Not guaranteed: that a listed instance answers. One that crashed stays listed until its lease lapses, and a caller
 * that cannot reach the store keeps the last list it saw.
 */
@NullMarked
package io.offkv.discovery;

import org.jspecify.annotations.NullMarked;
