package io.offkv.autoconfigure;

import org.springframework.boot.autoconfigure.AutoConfiguration;

/** Not built yet. */
@AutoConfiguration(after = OffkvAutoConfiguration.class)
@ConditionalOnOffkvEnabled("offkv.leader.enabled")
public final class OffkvLeaderAutoConfiguration {}
