package sheaf.hadoop;

import java.io.IOException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.lib.input.CombineFileSplit;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.input.TextInputFormat;
import org.apache.hadoop.mapreduce.task.JobContextImpl;
import org.apache.hadoop.util.ReflectionUtils;

/** What sheaf knows of Hadoop's kinds of split, in both APIs. */
final class Splits {
  private Splits() {}

  /** Looks inside a split of MultipleInputs. */
  static Object untagged(Object split) {
    return isTagged(split) ? call(split, "getInputSplit") : split;
  }

  /** Equal for splits that MultipleInputs gives to the same mapper in the same format. */
  static Object tagOf(Object split) {
    return isTagged(split)
        ? List.of(call(split, "getInputFormatClass"), call(split, "getMapperClass"))
        : List.of();
  }

  static Class<?> formatOf(Object split, JobConf conf) {
    return isTagged(split) ? (Class<?>) call(split, "getInputFormatClass") : formatOf(conf);
  }

  /** Empty for a split that is no FileSplit of either API. */
  static Optional<FileSplit> asFile(Object split) {
    if (split instanceof org.apache.hadoop.mapred.FileSplit) {
      org.apache.hadoop.mapred.FileSplit old = (org.apache.hadoop.mapred.FileSplit) split;
      return Optional.of(new FileSplit(old.getPath(), old.getStart(), old.getLength(), null));
    }
    return split instanceof FileSplit ? Optional.of((FileSplit) split) : Optional.empty();
  }

  /** Empty for a split that is not made of stretches of files. */
  static Optional<List<FileSplit>> rangesOf(Object split) {
    if (!isCombined(split)) {
      return asFile(untagged(split)).map(List::of);
    }
    CombineFileSplit all = (CombineFileSplit) split;
    List<FileSplit> ranges = new ArrayList<>();
    for (int i = 0; i < all.getNumPaths(); i++) {
      ranges.add(new FileSplit(all.getPath(i), all.getOffset(i), all.getLength(i), null));
    }
    return Optional.of(ranges);
  }

  /** A split of the same kind that reads just one of its ranges. */
  static Object itemOf(Object split, int item, JobConf conf) {
    if (!isCombined(split)) {
      return split;
    }
    FileSplit range = rangesOf(split).get().get(item);
    Path[] path = {range.getPath()};
    long[] start = {range.getStart()};
    long[] length = {range.getLength()};
    return conf.getUseNewMapper()
        ? new CombineFileSplit(path, start, length, new String[0])
        : new org.apache.hadoop.mapred.lib.CombineFileSplit(
            conf, path, start, length, new String[0]);
  }

  static Object fileSplit(Path path, long start, long length, JobConf conf) {
    return conf.getUseNewMapper()
        ? new FileSplit(path, start, length, new String[0])
        : new org.apache.hadoop.mapred.FileSplit(path, start, length, new String[0]);
  }

  static String name(Object split, int index) {
    List<FileSplit> ranges = rangesOf(split).orElse(List.of());
    if (ranges.isEmpty()) {
      return "split " + index;
    }
    String rest = ranges.size() > 1 ? " and " + (ranges.size() - 1) + " more" : "";
    FileSplit first = ranges.get(0);
    return shown(first.getPath()) + ":" + first.getStart() + "+" + first.getLength() + rest;
  }

  static String shown(Path path) {
    return LocalFiles.pathOf(path).map(Object::toString).orElse(path.toString());
  }

  /** Whether the job's format leaves the making of splits to FileInputFormat. */
  static boolean areUsual(JobConf conf) {
    for (Class<?> type = formatOf(conf); type != null; type = type.getSuperclass()) {
      if (type == FileInputFormat.class || type == org.apache.hadoop.mapred.FileInputFormat.class) {
        return true;
      }
      if (Arrays.stream(type.getDeclaredMethods())
          .anyMatch(method -> method.getName().matches("getSplits|makeSplit"))) {
        return false;
      }
    }
    return false;
  }

  static boolean canCut(Class<?> type, FileSplit file, JobConf conf) throws IOException {
    Object format = ReflectionUtils.newInstance(type, conf);
    if (!(format instanceof FileInputFormat
        || format instanceof org.apache.hadoop.mapred.FileInputFormat)) {
      return false;
    }
    Class<?> first = conf.getUseNewMapper() ? JobContext.class : FileSystem.class;
    Object context =
        conf.getUseNewMapper()
            ? new JobContextImpl(conf, null)
            : file.getPath().getFileSystem(conf);
    Method method = find(format.getClass(), "isSplitable", first, Path.class);
    return (Boolean) invoke(method, format, context, file.getPath());
  }

  static Class<?> formatOf(JobConf conf) {
    return conf.getUseNewMapper()
        ? conf.getClass(MRJobConfig.INPUT_FORMAT_CLASS_ATTR, TextInputFormat.class)
        : conf.getClass(
            "mapred.input.format.class", org.apache.hadoop.mapred.TextInputFormat.class);
  }

  static boolean isCombined(Object split) {
    return split.getClass() == CombineFileSplit.class
        || split.getClass() == org.apache.hadoop.mapred.lib.CombineFileSplit.class;
  }

  /** Neither API makes its class public. */
  private static boolean isTagged(Object split) {
    String name = split.getClass().getName();
    return name.startsWith("org.apache.hadoop.") && name.endsWith(".TaggedInputSplit");
  }

  private static Object call(Object target, String name) {
    return invoke(find(target.getClass(), name), target);
  }

  private static Object invoke(Method method, Object target, Object... arguments) {
    try {
      method.setAccessible(true);
      return method.invoke(target, arguments);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("cannot call " + method, e);
    }
  }

  /** It finds a protected method too. */
  private static Method find(Class<?> type, String name, Class<?>... parameters) {
    try {
      return type.getDeclaredMethod(name, parameters);
    } catch (NoSuchMethodException e) {
      if (type.getSuperclass() == null) {
        throw new IllegalStateException(e);
      }
      return find(type.getSuperclass(), name, parameters);
    }
  }
}
