package io.offkv.config;

import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;

/** Looks behind Spring's proxies. */
final class Proxies {

    private Proxies() {}

    /** The name that the app knows a scoped bean by. */
    static String nameOf(String bean) {
        return ScopedProxyUtils.isScopedTarget(bean) ? ScopedProxyUtils.getOriginalBeanName(bean) : bean;
    }

    static Object unwrap(Object bean) {
        Object target = AopProxyUtils.getSingletonTarget(bean);
        return target == null ? bean : unwrap(target);
    }
}
