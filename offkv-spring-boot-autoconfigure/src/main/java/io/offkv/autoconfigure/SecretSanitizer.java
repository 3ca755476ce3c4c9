package io.offkv.autoconfigure;

import static java.util.Objects.requireNonNull;

import io.offkv.kv.InvalidSettingsException;
import io.offkv.kv.spi.StoreUrl;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.SanitizableData;
import org.springframework.boot.actuate.endpoint.SanitizingFunction;
import org.springframework.util.StringUtils;

/**
 * Hides the store's credentials in endpoints that show values. It goes by the value, since a secret also turns up
 * under other names: behind a placeholder, or within the whole command line.
 */
final class SecretSanitizer implements SanitizingFunction {

    /** The same names as properties and as environment variables; an overridden value is still a secret. */
    private static final Pattern SECRET_NAME = Pattern.compile("offkv[._](password|token)");

    private static final Pattern URL_WITH_SECRET = Pattern.compile(
            "\\b(zk|zookeeper|etcd|consul|postgres|postgresql)://(\\S{0,512}:\\S{0,512}@|\\S{0,1024}[?&]\\w{0,16}(token|password)=)",
            Pattern.CASE_INSENSITIVE);

    private final List<String> secrets;

    SecretSanitizer(OffkvProperties properties) {
        Stream<@Nullable String> inUrl = Stream.empty();
        try {
            StoreUrl url = StoreUrl.parse(Objects.toString(properties.url(), ""));
            inUrl = Stream.of(url.password(), url.token());
        } catch (InvalidSettingsException unused) {
            // The connection comes from a bean then, or start-up fails with this error anyway.
        }
        secrets = Stream.concat(inUrl, Stream.of(properties.password(), properties.token()))
                .filter(StringUtils::hasText)
                .map(secret -> requireNonNull(secret).strip())
                .toList();
    }

    @Override
    public SanitizableData apply(SanitizableData data) {
        boolean secret = SECRET_NAME.matcher(data.getLowerCaseKey()).matches()
                || (data.getValue() instanceof CharSequence value
                        && (secrets.stream().anyMatch(value.toString()::contains)
                                || URL_WITH_SECRET.matcher(value).find()));
        return secret ? data.withSanitizedValue() : data;
    }
}
