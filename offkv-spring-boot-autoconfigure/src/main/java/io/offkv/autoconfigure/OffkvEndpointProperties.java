package io.offkv.autoconfigure;

import java.util.Set;
import org.springframework.boot.actuate.endpoint.Show;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The offkv endpoint.
 *
 * @param showValues When to show the values of held-back changes.
 * @param roles Roles that may see values when they are shown to authorized users. If empty, any authenticated user may.
 */
@ConfigurationProperties("management.endpoint.offkv")
record OffkvEndpointProperties(
        @DefaultValue("never") Show showValues,
        @DefaultValue Set<String> roles) {}
