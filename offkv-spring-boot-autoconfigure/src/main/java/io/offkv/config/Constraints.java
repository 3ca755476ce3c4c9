package io.offkv.config;

import jakarta.validation.ConstraintViolation;
import jakarta.validation.ValidationException;
import java.lang.reflect.Field;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.validation.Validator;
import org.springframework.validation.beanvalidation.LocalValidatorFactoryBean;

/** Bean Validation, for apps that have it. */
final class Constraints {

    private final LocalValidatorFactoryBean validator;

    private Constraints(LocalValidatorFactoryBean validator) {
        this.validator = validator;
    }

    static Optional<Constraints> find(ApplicationContext context) {
        LocalValidatorFactoryBean validator = new LocalValidatorFactoryBean();
        validator.setApplicationContext(context);
        try {
            validator.afterPropertiesSet();
            return Optional.of(new Constraints(validator));
        } catch (ValidationException noProvider) {
            return Optional.empty();
        }
    }

    Validator validatorOf(Class<?> type) {
        return Validator.forType(type, validator::validate);
    }

    @SuppressWarnings("NullAway") // Null is a value that constraints judge.
    void check(Field field, @Nullable Object value) {
        for (ConstraintViolation<?> violation :
                validator.validateValue(field.getDeclaringClass(), field.getName(), value)) {
            String constraint = violation
                    .getConstraintDescriptor()
                    .getAnnotation()
                    .annotationType()
                    .getSimpleName();
            throw new Refusal(
                    null,
                    field.getName() + " "
                            + Reasons.violation(
                                    violation.getMessage(), constraint, Stream.of(violation.getInvalidValue())),
                    Set.of());
        }
    }
}
