package library;

import java.util.Locale;
import java.util.function.UnaryOperator;

/** Goes into a jar of its own, for -libjars. */
public final class Capitals implements UnaryOperator<String> {
  @Override
  public String apply(String word) {
    return word.toUpperCase(Locale.ROOT);
  }
}
