package io.offkv.autoconfigure;

import java.util.Arrays;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Binds the switches, where Boot's property condition compares text and would take "true " or "yes" for off. */
final class OnOffkvEnabled extends SpringBootCondition {

    @Override
    public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata metadata) {
        Binder binder = Binder.get(context.getEnvironment());
        String[] switches =
                metadata.getAnnotations().get(ConditionalOnOffkvEnabled.class).getStringArray("value");
        return Stream.concat(Stream.of("offkv.enabled"), Arrays.stream(switches))
                .filter(name -> !binder.bind(name, Boolean.class).orElse(true))
                .findFirst()
                .map(name -> ConditionOutcome.noMatch(name + " is false"))
                .orElseGet(ConditionOutcome::match);
    }
}
