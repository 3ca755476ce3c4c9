package io.offkv.config;

import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.TypeMismatchException;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.UnboundConfigurationPropertiesException;
import org.springframework.boot.context.properties.bind.validation.BindValidationException;
import org.springframework.boot.context.properties.bind.validation.ValidationErrors;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.convert.ConversionFailedException;
import org.springframework.util.PlaceholderResolutionException;
import org.springframework.validation.FieldError;
import org.springframework.validation.ObjectError;

/** Says what is wrong without quoting a value, as the exceptions' own messages do. */
final class Reasons {

    /**
     * What is wrong.
     *
     * @param name the property at fault, as far as the error tells
     */
    record Reason(String name, String text) {}

    private Reasons() {}

    static Reason of(Throwable failure) {
        String name = "";
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            String subject = name.isEmpty() ? "the value" : name;
            if (cause instanceof BindException bind) {
                name = bind.getName().toString();
            } else if (cause instanceof Refusal refusal) {
                return new Reason(name, refusal.reason());
            } else if (cause instanceof BindValidationException invalid) {
                return violation(invalid.getValidationErrors());
            } else if (cause instanceof UnboundConfigurationPropertiesException unbound) {
                String first = unbound.getUnboundProperties()
                        .iterator()
                        .next()
                        .getName()
                        .toString();
                return new Reason(first, first + " is unknown, or follows a gap in a list");
            } else if (cause instanceof PlaceholderResolutionException) {
                return new Reason(name, "a placeholder is undefined or circular");
            } else if (cause instanceof TypeMismatchException mismatch && mismatch.getRequiredType() != null) {
                return new Reason(
                        name,
                        subject + " cannot be converted to "
                                + mismatch.getRequiredType().getSimpleName());
            } else if (cause instanceof ConversionFailedException failed) {
                return new Reason(
                        name,
                        subject + " cannot be converted to "
                                + failed.getTargetType().getType().getSimpleName());
            }
        }
        return new Reason(
                name,
                "it causes "
                        + NestedExceptionUtils.getMostSpecificCause(failure)
                                .getClass()
                                .getName());
    }

    private static Reason violation(ValidationErrors errors) {
        ObjectError error = errors.getAllErrors().get(0);
        String name = errors.getName().toString();
        Stream<?> values = errors.getBoundProperties().stream().map(ConfigurationProperty::getValue);
        if (error instanceof FieldError field) {
            name = name.isEmpty() ? field.getField() : name + "." + field.getField();
            values = Stream.of(field.getRejectedValue());
        }
        return new Reason(name, name + " " + violation(error.getDefaultMessage(), error.getCode(), values));
    }

    /** The constraint's message, unless it might quote one of the values. */
    static String violation(@Nullable String message, @Nullable String constraint, Stream<?> values) {
        return message == null || values.filter(Objects::nonNull).anyMatch(value -> quotes(message, value.toString()))
                ? "breaks the constraint " + constraint
                : message;
    }

    private static boolean quotes(String message, String value) {
        return !value.isBlank()
                && Pattern.compile("(?<!\\w)" + Pattern.quote(value) + "(?!\\w)")
                        .matcher(message)
                        .find();
    }
}
