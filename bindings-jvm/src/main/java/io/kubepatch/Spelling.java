package io.kubepatch;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** The engine writes the constant {@code SERVER_SIDE} as {@code server-side}. */
final class Spelling {
  private Spelling() {}

  static String of(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  static <E extends Enum<E>> Optional<E> find(E[] constants, Json word) {
    String wanted = word.string();
    return Arrays.stream(constants).filter(constant -> of(constant).equals(wanted)).findFirst();
  }
}
