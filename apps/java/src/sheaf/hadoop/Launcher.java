package sheaf.hadoop;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.PathFilter;
import org.apache.hadoop.util.RunJar;

/**
 * Starts a jar's program as {@code hadoop jar} does. Its arguments are a scratch directory, a count
 * of options, those options, the jar, and the program's own.
 */
public final class Launcher {
  private static final int USAGE_STATUS = 2;

  private Launcher() {}

  public static void main(String[] arguments) throws Throwable {
    int optionsEnd = 2 + Integer.parseInt(arguments[1]);
    List<String> rest = new ArrayList<>(List.of(arguments).subList(optionsEnd, arguments.length));
    File jar = new File(rest.remove(0));
    Scratch.use(Path.of(arguments[0]));
    Settings.launch(List.of(arguments).subList(2, optionsEnd));
    keepPathsLocal();
    Configuration.addDefaultResource("sheaf-default.xml");

    String name = mainClassOf(jar);
    if (name == null && rest.isEmpty()) {
      refuse(jar + " has no Main-Class in its manifest, so name the class after the jar");
    }
    name = (name == null ? rest.remove(0) : name).replace('/', '.');
    ClassLoader loader = new URLClassLoader(classPathOf(jar), Launcher.class.getClassLoader());
    Thread.currentThread().setContextClassLoader(loader);
    try {
      mainMethod(name, loader, jar).invoke(null, (Object) rest.toArray(new String[0]));
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }

  /**
   * A driver may set fs.defaultFS in its code, which no configuration can overrule. So Hadoop's
   * FileSystem class is loaded with that key's name changed, and finds the default, which is local.
   */
  private static void keepPathsLocal() throws IOException, IllegalAccessException {
    try (InputStream in =
        ClassLoader.getSystemResourceAsStream("org/apache/hadoop/fs/FileSystem.class")) {
      if (in == null) {
        refuse("Hadoop's jars are not on the class path; name them with --classpath");
      }
      // A class file gives the length of each constant before it. The two names are equally long.
      String code = new String(in.readAllBytes(), ISO_8859_1);
      MethodHandles.privateLookupIn(PathFilter.class, MethodHandles.lookup())
          .defineClass(code.replace("\0\ffs.defaultFS", "\0\fsheaf.mainFS").getBytes(ISO_8859_1));
    }
  }

  private static String mainClassOf(File jar) {
    try (JarFile file = new JarFile(jar)) {
      return Optional.ofNullable(file.getManifest())
          .map(manifest -> manifest.getMainAttributes().getValue(Attributes.Name.MAIN_CLASS))
          .orElse(null);
    } catch (IOException e) {
      refuse(jar + " is not a jar: " + e.getMessage());
      return null;
    }
  }

  /** The jar, and the classes/ and lib/ directories inside it. */
  private static URL[] classPathOf(File jar) throws IOException {
    File unpacked = Scratch.root().resolve("jar").toFile();
    RunJar.unJar(jar, unpacked, Pattern.compile("(classes|lib)/.*"));
    List<URL> urls = new ArrayList<>();
    urls.add(jar.toURI().toURL());
    urls.add(new File(unpacked, "classes").toURI().toURL());
    File[] libraries =
        Optional.ofNullable(new File(unpacked, "lib").listFiles()).orElse(new File[0]);
    Arrays.sort(libraries);
    for (File library : libraries) {
      urls.add(library.toURI().toURL());
    }
    return urls.toArray(new URL[0]);
  }

  private static Method mainMethod(String name, ClassLoader loader, File jar) {
    try {
      Method main = Class.forName(name, true, loader).getMethod("main", String[].class);
      main.setAccessible(true);
      return main;
    } catch (ClassNotFoundException e) {
      refuse(jar + " has no class " + name + "; give its whole name, with the package");
    } catch (NoSuchMethodException e) {
      refuse(name + " has no main method");
    }
    return null;
  }

  private static void refuse(String message) {
    System.err.println("sheaf: error: " + message);
    System.exit(USAGE_STATUS);
  }
}
