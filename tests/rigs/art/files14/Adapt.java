import static org.objectweb.asm.Opcodes.*;

import java.io.IOException;
import java.nio.file.*;
import java.util.*;
import java.util.stream.*;
import org.objectweb.asm.*;
import org.objectweb.asm.commons.*;
import org.objectweb.asm.tree.*;

/** Adapt CLASSES DELTA...: edits a directory of class files in place; see delta.txt. */
public final class Adapt {
  private static final Map<String, Integer> FLAGS = Map.of(
      "public", ACC_PUBLIC, "private", ACC_PRIVATE, "static", ACC_STATIC, "native", ACC_NATIVE);

  private static Path root;
  private static final Map<String, ClassNode> edited = new TreeMap<>();
  private static final Map<String, String> copies = new LinkedHashMap<>();

  public static void main(String[] args) throws IOException {
    root = Paths.get(args[0]);
    for (String delta : Arrays.copyOfRange(args, 1, args.length)) {
      for (String line : Files.readAllLines(Paths.get(delta))) {
        if (!line.isEmpty() && !line.startsWith("#"))
          apply(line.split(" "));
      }
    }
    for (String prefix : copies.keySet()) copy(prefix);
    for (ClassNode node : edited.values()) {
      ClassWriter out = new ClassWriter(ClassWriter.COMPUTE_MAXS);
      node.accept(out);
      Path file = root.resolve(node.name + ".class");
      Files.createDirectories(file.getParent());
      Files.write(file, out.toByteArray());
    }
  }

  private static void apply(String[] w) throws IOException {
    switch (w[0]) {
      case "copy" -> copies.put(w[1], w[2]);
      case "class" -> {
        open(w[1]).superName = w[2];
        open(w[2]).access &= ~ACC_FINAL;
      }
      case "clear" -> open(w[1]).fields.removeIf(f -> (f.access & ACC_STATIC) == 0);
      case "field" -> open(w[1]).visitField(flags(w[2]), w[3], w[4], null, null);
      case "method" -> addMethod(open(w[1]), flags(w[2]), w[3], w[4]);
      case "pad" -> {
        for (int i = Integer.parseInt(w[2]); i > 0; i--) addMethod(open(w[1]), 0, "pad" + i, "()V");
      }
      default -> throw new IOException("unknown directive " + w[0]);
    }
  }

  private static int flags(String list) {
    return Arrays.stream(list.split(",")).mapToInt(FLAGS::get).sum();
  }

  /** The class for editing, created empty if there is none. */
  private static ClassNode open(String name) throws IOException {
    if (!edited.containsKey(name)) {
      ClassNode node = new ClassNode();
      Path file = root.resolve(name + ".class");
      if (Files.exists(file)) {
        new ClassReader(Files.readAllBytes(file)).accept(node, 0);
      } else {
        node.visit(V1_8, ACC_PUBLIC | ACC_SUPER, name, null, "java/lang/Object", null);
      }
      edited.put(name, node);
    }
    return edited.get(name);
  }

  private static void addMethod(ClassNode node, int access, String name, String signature) {
    for (MethodNode m : node.methods) {
          if (!m.name.equals(name) || !m.desc.equals(signature))
            continue;
          if ((access & ~m.access & ACC_NATIVE) != 0) { // moved from Java into the runtime
            m.access |= ACC_NATIVE;
            m.instructions.clear();
            m.tryCatchBlocks.clear();
            m.localVariables = null;
            m.visitAnnotation("Ldalvik/annotation/optimization/FastNative;", false);
            System.out.println("now native: " + node.name + "." + name + signature);
          }
          return;
        }
        GeneratorAdapter g =
            new GeneratorAdapter(access, new Method(name, signature), null, null, node);
        if ((access & ACC_NATIVE) == 0) {
          g.throwException(
              Type.getType(UnsupportedOperationException.class), "stub for ART 14: " + name);
        }
        g.endMethod();
    }

    private static void copy(String prefix) throws IOException {
      Remapper rename = new Remapper() {
        @Override
        public String map(String name) {
          for (Map.Entry<String, String> c : copies.entrySet())
            name = name.replace(c.getKey(), c.getValue());
          return name;
        }
      };
      Path first = root.resolve(prefix);
      try (Stream<Path> siblings = Files.list(first.getParent())) {
        for (Path file : siblings.filter(p -> p.toString().startsWith(first.toString())).toList()) {
          ClassNode node = new ClassNode();
          new ClassReader(Files.readAllBytes(file)).accept(new ClassRemapper(node, rename), 0);
          edited.put(node.name, node);
        }
      }
    }
  }
