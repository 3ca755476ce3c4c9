package io.offkv.config;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.ObjectFactory;
import org.springframework.cloud.context.scope.refresh.RefreshScope;
import org.springframework.cloud.context.scope.refresh.RefreshScopeRefreshedEvent;
import org.springframework.context.ApplicationContext;

/**
 * A refresh scope that learns what each bean reads, while it is built and during calls into it. Spring Cloud's makes a
 * refresh, and with it every new caller, wait for the calls under way; here those finish on the old instance.
 */
public final class TargetedRefreshScope extends RefreshScope {

    private static final ReentrantReadWriteLock NEVER_TAKEN = new ReentrantReadWriteLock();

    private final Map<String, ScopedInstance> instances = new ConcurrentHashMap<>();
    private final Map<String, Dependent> dependents = new ConcurrentHashMap<>();
    private volatile Reads reads = new Reads();
    private volatile Predicate<Object> cancelJobs = bean -> false;
    private @Nullable ApplicationContext context;

    void track(Reads index, Scheduling scheduling) {
        reads = index;
        cancelJobs = scheduling::cancel;
    }

    @Override
    public void setApplicationContext(ApplicationContext context) {
        super.setApplicationContext(context);
        this.context = context;
    }

    @Override
    public Object get(String name, ObjectFactory<?> factory) {
        reads.recordUse(name);
        ScopedInstance instance = use(name);
        boolean heldByCall = reads.current() instanceof Work call && call.hold(name, instance);
        try {
            return instance.bean(() -> {
                Work building = new Work(name);
                building.instance = instance;
                return building.around(factory::getObject);
            });
        } finally {
            if (!heldByCall) {
                instance.release();
            }
        }
    }

    private ScopedInstance use(String name) {
        while (true) {
            ScopedInstance instance = instances.computeIfAbsent(name, ScopedInstance::new);
            if (instance.use()) {
                return instance;
            }
        }
    }

    @Override
    public void registerDestructionCallback(String name, Runnable callback) {
        if (reads.current() instanceof Work building && building.instance != null) {
            building.instance.onDestruction(callback);
        }
    }

    /** The scoped proxy takes this "lock" around each call, which is the one way to learn when a call ends. */
    @Override
    protected ReadWriteLock getLock(String name) {
        return new Call(new Work(name));
    }

    /** Drops the instance of a bean, if it is of this scope and has one. The next use builds another. */
    boolean retire(String name) {
        return retire(name, withJobs -> {});
    }

    private boolean retire(String name, Consumer<String> ifItHadJobs) {
        ScopedInstance instance = instances.remove(name);
        if (instance == null) {
            return false;
        }
        Object bean = instance.beanIfBuilt();
        if (bean != null && cancelJobs.test(bean)) {
            ifItHadJobs.accept(name);
        }
        instance.release();
        return true;
    }

    /** The folded names that a bean has read. */
    Set<String> readsOf(String name) {
        return dependentOf(name).reads;
    }

    private Dependent dependentOf(String name) {
        return dependents.computeIfAbsent(name, Dependent::new);
    }

    @Override
    public boolean refresh(String name) {
        String target = ScopedProxyUtils.isScopedTarget(name) ? name : ScopedProxyUtils.getTargetBeanName(name);
        boolean found = refreshEach(List.of(target));
        if (found) {
            requireNonNull(context).publishEvent(new RefreshScopeRefreshedEvent(target));
        }
        return found;
    }

    @Override
    public void refreshAll() {
        refreshEach(List.copyOf(instances.keySet()));
        requireNonNull(context).publishEvent(new RefreshScopeRefreshedEvent());
    }

    /** A bean with jobs is built again at once, since no call may ever come to do it. */
    private boolean refreshEach(List<String> names) {
        List<String> withJobs = new ArrayList<>();
        boolean found = false;
        for (String name : names) {
            found |= retire(name, withJobs::add);
        }
        withJobs.forEach(requireNonNull(context)::getBean);
        return found;
    }

    @Override
    public @Nullable Object remove(String name) {
        ScopedInstance instance = instances.remove(name);
        return instance == null ? null : instance.beanIfBuilt();
    }

    @Override
    public void destroy() {
        List.copyOf(instances.keySet()).forEach(this::retire);
    }

    /** Building a bean, or one call into it. */
    private final class Work extends Reads.Frame {

        @Nullable
        ScopedInstance instance;

        Work(String name) {
            reads.super(dependentOf(name));
        }

        boolean hold(String name, ScopedInstance used) {
            boolean first = instance == null && owner.bean.equals(name);
            if (first) {
                instance = used;
            }
            return first;
        }

        /** Boot lists names to index them; anyone else may be looking for names that are not there yet. */
        @Override
        void listed() {
            if (StackWalker.getInstance()
                    .walk(frames -> frames.limit(12)
                            .noneMatch(frame -> frame.getClassName()
                                    .startsWith("org.springframework.boot.context.properties.source.")))) {
                read(Names.ALL);
            }
        }
    }

    private static final class Call extends ReentrantReadWriteLock.ReadLock implements ReadWriteLock {

        private final transient Work work;

        Call(Work work) {
            super(NEVER_TAKEN);
            this.work = work;
        }

        @Override
        public void lock() {
            work.enter();
        }

        @Override
        public void unlock() {
            work.leave();
            if (work.instance != null) {
                work.instance.release();
            }
        }

        @Override
        public Lock readLock() {
            return this;
        }

        @Override
        public Lock writeLock() {
            throw new UnsupportedOperationException("A refresh waits for no call");
        }
    }
}
