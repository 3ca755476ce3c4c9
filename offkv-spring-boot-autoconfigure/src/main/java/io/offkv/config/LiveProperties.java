package io.offkv.config;

import java.lang.annotation.Annotation;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.validation.annotation.Validated;

/** A {@link Live}: each change binds a new object. */
final class LiveProperties<T> extends Dependent implements Live<T> {

    private final Binding binding;
    private final Bindable<T> target;
    private volatile T value;

    LiveProperties(ResolvableType type, Binding binding, Reads index) {
        super("Live<" + type + ">");
        ConfigurationProperties annotation =
                AnnotatedElementUtils.findMergedAnnotation(type.toClass(), ConfigurationProperties.class);
        if (annotation == null) {
            throw new IllegalStateException(bean + " needs a type that is annotated with @ConfigurationProperties");
        }
        Validated validated = AnnotatedElementUtils.findMergedAnnotation(type.toClass(), Validated.class);
        this.binding = binding;
        this.target = Bindable.<T>of(type)
                .withAnnotations(Stream.of(annotation, validated)
                        .filter(Objects::nonNull)
                        .toArray(Annotation[]::new));
        List<String> read = new ArrayList<>(List.of(annotation.prefix()));
        this.value = index.collecting(read::add, () -> binding.bind(target));
        read.forEach(name -> index.add(this, name));
    }

    @Override
    public T get() {
        return value;
    }

    @Override
    Runnable prepare(Version before) {
        T next = binding.bind(target);
        return () -> value = next;
    }

    @Override
    public String toString() {
        return bean;
    }
}
