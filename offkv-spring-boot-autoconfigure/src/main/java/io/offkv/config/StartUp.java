package io.offkv.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionEvaluationReport;

/** What the starting thread reads outside any bean: conditions, logging, and the set-up of Spring itself. */
final class StartUp extends Dependent.Fixed {

    private static final Set<String> LIVE = Set.of(Names.fold(LogLevels.PREFIX));

    private volatile boolean over;
    private @Nullable ConfigurableListableBeanFactory beanFactory;

    StartUp() {
        super("the application's start-up");
    }

    void begin(Reads index) {
        index.new Frame(this) {
            @Override
            boolean isOver() {
                return over;
            }
        }.enter();
    }

    void nameConditionsFrom(ConfigurableListableBeanFactory factory) {
        beanFactory = factory;
    }

    void end() {
        over = true;
    }

    @Override
    List<String> leftStale(String name) {
        if (Names.isCovered(name, LIVE)) {
            return List.of();
        }
        List<String> conditional = new ArrayList<>();
        ConditionEvaluationReport report = beanFactory == null ? null : ConditionEvaluationReport.find(beanFactory);
        if (report != null) {
            report.getConditionAndOutcomesBySource().forEach((source, outcomes) -> {
                if (outcomes.stream()
                        .anyMatch(outcome ->
                                mentions(String.valueOf(outcome.getOutcome().getMessage()), name))) {
                    conditional.add(source);
                }
            });
        }
        return conditional.isEmpty() ? super.leftStale(name) : conditional;
    }

    private static boolean mentions(String message, String name) {
        return Pattern.compile("[^\\w.\\-\\[\\]]+")
                .splitAsStream(message)
                .map(Names::fold)
                .anyMatch(Names.fold(name)::equals);
    }
}
