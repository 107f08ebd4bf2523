package io.kubepatch;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;

/**
 * Native memory that threads share. Closing frees it at once, and the garbage collector otherwise.
 */
final class NativeHandle {
  private static final Cleaner CLEANER = Cleaner.create();

  private final String name;
  private final long address;
  private final Cleaner.Cleanable memory;

  /** Calls hold it for reading, so that closing waits for them. */
  private final ReadWriteLock lock = new ReentrantReadWriteLock();

  private boolean closed;

  NativeHandle(String name, long address, LongConsumer free) {
    this.name = name;
    this.address = address;
    memory = CLEANER.register(this, () -> free.accept(address));
  }

  <T> T use(LongFunction<T> call) {
    lock.readLock().lock();
    try {
      if (closed) {
        throw new IllegalStateException("the " + name + " is closed");
      }
      return call.apply(address);
    } finally {
      lock.readLock().unlock();
      Reference.reachabilityFence(this);
    }
  }

  void close() {
    lock.writeLock().lock();
    try {
      closed = true;
      memory.clean();
    } finally {
      lock.writeLock().unlock();
    }
  }
}
