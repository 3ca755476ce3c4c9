package io.offkv.sample;

import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.validation.annotation.Validated;

/** A change that breaks these rules never goes live. */
@Validated
@ConfigurationProperties("shop")
record ShopProperties(@DefaultValue("10") @Min(0) @Max(50) int discount) {}
