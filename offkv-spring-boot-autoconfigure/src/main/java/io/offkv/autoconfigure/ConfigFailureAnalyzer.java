package io.offkv.autoconfigure;

import io.offkv.config.InvalidConfigException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Says what to do when the app cannot start with what the store holds. */
final class ConfigFailureAnalyzer extends AbstractFailureAnalyzer<InvalidConfigException> {

    @Override
    protected FailureAnalysis analyze(Throwable rootFailure, InvalidConfigException cause) {
        return new FailureAnalysis(
                cause.getMessage() + ".",
                "Correct or erase that key in the store, and check that offkv.config.format fits the data.",
                cause);
    }
}
