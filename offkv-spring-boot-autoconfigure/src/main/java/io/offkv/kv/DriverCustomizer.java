package io.offkv.kv;

/** Adjusts a store's driver before it connects. Implement the sub-interface in that store's package. */
public interface DriverCustomizer {}
