package peers;

import java.util.List;

/** Runs work that can fail on all cores. */
final class Parallel {
  private Parallel() {}

  interface Work<T, R> {
    R apply(T item) throws Exception;
  }

  /** The results, in the order of {@code items}. */
  static <T, R> List<R> map(List<T> items, Work<T, R> work) {
    return items.parallelStream()
        .map(
            item -> {
              try {
                return work.apply(item);
              } catch (Exception cause) {
                throw new IllegalStateException("failed on " + item, cause);
              }
            })
        .toList();
  }
}
