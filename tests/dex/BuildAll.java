// BuildAll BOOT_CLASSES FOLDER...: compiles each FOLDER/*.java into FOLDER.jar, all in one JVM.
// A line of FOLDER/moves.txt is a class and a folder: classes2 for classes2.dex, or any other to
// leave the class out.
import com.android.dx.command.dexer.DxContext;
import com.android.dx.command.dexer.Main;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

public final class BuildAll {
  public static void main(String[] args) throws Exception {
    JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    StandardJavaFileManager files = javac.getStandardFileManager(null, null, null);
    for (String name : List.of(args).subList(1, args.length)) {
      Path folder = Path.of(name);
      Path first = Files.createDirectory(folder.resolve("classes"));
      File[] sources = folder.toFile().listFiles((parent, file) -> file.endsWith(".java"));
      String[] options = {"-source", "8", "-target", "8", "-proc:none", "-bootclasspath", args[0],
          "-d", "" + first};
      if (!javac
               .getTask(
                   null, files, null, List.of(options), null, files.getJavaFileObjects(sources))
               .call()) {
        throw new IllegalArgumentException(name + " does not compile");
      }
      Path second = folder.resolve("classes2");
      for (String line : Files.readAllLines(folder.resolve("moves.txt"))) {
        String[] move = line.split(" ");
        Path target = folder.resolve(move[1]).resolve(move[0] + ".class");
        Files.createDirectories(target.getParent());
        Files.move(first.resolve(move[0] + ".class"), target);
      }
      try (ZipOutputStream jar =
               new ZipOutputStream(Files.newOutputStream(Path.of(name + ".jar")))) {
        addDex(jar, first);
        if (Files.exists(second)) {
          addDex(jar, second);
        }
      }
    }
  }

  private static void addDex(ZipOutputStream jar, Path classes) throws Exception {
    Main.Arguments arguments = new Main.Arguments();
    arguments.fileNames = new String[] {classes.toString()};
    arguments.outName = classes + ".dex";
    arguments.minSdkVersion = 26;
    arguments.makeOptionsObjects();
    if (new Main(new DxContext()).runDx(arguments) != 0) {
      throw new IllegalArgumentException("dx refused " + classes);
    }
    jar.putNextEntry(new ZipEntry(classes.getFileName() + ".dex"));
    Files.copy(Path.of(arguments.outName), jar);
  }
}
