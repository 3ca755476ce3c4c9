package io.offkv.config;

import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.EmbeddedValueResolver;
import org.springframework.format.annotation.DurationFormat;
import org.springframework.format.datetime.standard.DurationFormatterUtils;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.support.CronExpression;
import org.springframework.util.StringUtils;
import org.springframework.util.StringValueResolver;

/** A {@code @Scheduled} method with placeholders. */
final class Schedule extends Dependent {

    private final Set<Scheduled> annotations;
    private final ConfigurableListableBeanFactory beanFactory;
    private final StringValueResolver resolver;
    private final Runnable reschedule;
    private volatile List<String> timing = List.of();

    Schedule(
            String bean, Set<Scheduled> annotations, ConfigurableListableBeanFactory beanFactory, Runnable reschedule) {
        super(bean);
        this.annotations = annotations;
        this.beanFactory = beanFactory;
        this.resolver = new EmbeddedValueResolver(beanFactory);
        this.reschedule = reschedule;
    }

    static Stream<String> texts(Scheduled scheduled) {
        return Stream.of(
                scheduled.cron(),
                scheduled.zone(),
                scheduled.fixedDelayString(),
                scheduled.fixedRateString(),
                scheduled.initialDelayString());
    }

    void subscribe(Reads index) {
        annotations.stream()
                .flatMap(Schedule::texts)
                .forEach(text -> Expressions.subscribe(this, text, beanFactory, index));
        timing = index.recording(this, this::resolveTiming);
    }

    @Override
    Runnable prepare(Version before) {
        List<String> next = resolveTiming();
        annotations.forEach(this::check);
        return () -> {
            if (!next.equals(timing)) {
                timing = next;
                reschedule.run();
            }
        };
    }

    @Override
    boolean changesBean() {
        return false;
    }

    private List<String> resolveTiming() {
        return annotations.stream().flatMap(Schedule::texts).map(this::resolve).toList();
    }

    private String resolve(String text) {
        return text.isEmpty() ? text : Objects.requireNonNullElse(resolver.resolveStringValue(text), "");
    }

    private void check(Scheduled scheduled) {
        String cron = resolve(scheduled.cron());
        String zone = resolve(scheduled.zone());
        String delay = resolve(scheduled.fixedDelayString());
        String rate = resolve(scheduled.fixedRateString());
        String initialDelay = resolve(scheduled.initialDelayString());
        DurationFormat.Unit unit =
                DurationFormat.Unit.fromChronoUnit(scheduled.timeUnit().toChronoUnit());
        require(
                "a cron expression",
                cron,
                () -> cron.equals(Scheduled.CRON_DISABLED) || CronExpression.isValidExpression(cron));
        require("a time zone", zone, () -> StringUtils.parseTimeZoneString(zone) != null);
        for (String period : List.of(delay, rate)) {
            require(
                    "a positive duration",
                    period,
                    () -> DurationFormatterUtils.detectAndParse(period, unit).toNanos() > 0);
        }
        require("a duration", initialDelay, () -> DurationFormatterUtils.detectAndParse(initialDelay, unit) != null);
        boolean delayed = scheduled.initialDelay() >= 0 || !initialDelay.isEmpty();
        long periods =
                Stream.of(cron, delay, rate).filter(text -> !text.isEmpty()).count()
                        + Stream.of(scheduled.fixedDelay(), scheduled.fixedRate())
                                .filter(number -> number >= 0)
                                .count();
        if (periods > 1 || (periods == 0 && !delayed) || (delayed && !cron.isEmpty())) {
            throw new Refusal(null, "@Scheduled needs exactly one of cron, delay and rate", Set.of());
        }
    }

    private static void require(String expected, String text, BooleanSupplier isValid) {
        boolean valid;
        try {
            valid = text.isEmpty() || isValid.getAsBoolean();
        } catch (IllegalArgumentException | ArithmeticException e) {
            valid = false;
        }
        if (!valid) {
            throw new Refusal(null, "@Scheduled needs " + expected, Set.of());
        }
    }
}
