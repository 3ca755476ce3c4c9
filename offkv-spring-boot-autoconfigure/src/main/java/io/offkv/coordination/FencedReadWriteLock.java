package io.offkv.coordination;

import java.util.concurrent.locks.ReadWriteLock;

/**
 * Many readers or one writer, in one queue, so neither kind starves the other. A writer may take the read lock too, and
 * then excludes others until it has released both. A reader that asks for the write lock is refused.
 */
public interface FencedReadWriteLock extends ReadWriteLock {

    @Override
    FencedLock readLock();

    @Override
    FencedLock writeLock();
}
