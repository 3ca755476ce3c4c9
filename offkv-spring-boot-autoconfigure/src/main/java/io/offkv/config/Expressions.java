package io.offkv.config;

import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** Finds the placeholders and the beans that an annotation's text uses, without running its SpEL. */
final class Expressions {

    private static final Pattern IDENTIFIER = Pattern.compile("(?<![\\w.$])[A-Za-z_]\\w*");

    private Expressions() {}

    /** Returns whether the text names a bean, through which it may read further properties. */
    static boolean subscribe(
            Dependent dependent, String expression, ConfigurableListableBeanFactory beanFactory, Reads index) {
        boolean namesBean = false;
        String resolved = index.recording(dependent, () -> resolveIfPossible(expression, beanFactory));
        if (resolved.contains("#{")) {
            for (Matcher word = IDENTIFIER.matcher(resolved); word.find(); ) {
                if (beanFactory.containsBean(word.group())) {
                    index.follow(dependent, word.group());
                    namesBean = true;
                }
            }
        }
        return namesBean;
    }

    /** A bean that was built with explicit arguments need not have a value for them. */
    private static String resolveIfPossible(String expression, ConfigurableListableBeanFactory beanFactory) {
        try {
            return Objects.requireNonNullElse(beanFactory.resolveEmbeddedValue(expression), "");
        } catch (IllegalArgumentException e) {
            return "";
        }
    }
}
