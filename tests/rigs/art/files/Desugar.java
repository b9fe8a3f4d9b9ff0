import static org.objectweb.asm.Opcodes.*;

import java.io.IOException;
import java.lang.invoke.LambdaMetafactory;
import java.nio.file.*;
import java.util.*;
import java.util.stream.*;
import org.objectweb.asm.*;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;
import org.objectweb.asm.tree.*;

/**
 * Rewrites, in place, the lambdas and method references in a directory of Java 8 class files into
 * ordinary classes. ART has no LambdaMetafactory and Debian has no d8, so this runs before dx.
 *
 * <p>Each call site becomes a call to Host$$LambdaN.create(captures). That class calls a static
 * bridge added to Host, which has the access rights the target needs. Serializable lambdas keep
 * the marker interface but do not use the SerializedLambda form.
 */
public final class Desugar {
  public static void main(String[] args) throws IOException {
    List<Path> files;
    try (Stream<Path> walk = Files.walk(Paths.get(args[0]))) {
      files = walk.filter(p -> p.toString().endsWith(".class")).collect(Collectors.toList());
    }
    for (Path file : files) rewrite(file);
  }

  private static void rewrite(Path file) throws IOException {
    ClassNode host = new ClassNode();
    new ClassReader(Files.readAllBytes(file)).accept(host, 0);
    host.methods.removeIf(m -> m.name.equals("$deserializeLambda$"));
    boolean isInterface = (host.access & ACC_INTERFACE) != 0;
    boolean changed = false;
    int count = 0;
    for (MethodNode method : new ArrayList<>(host.methods)) {
      for (AbstractInsnNode insn : method.instructions.toArray()) {
        if (insn instanceof MethodInsnNode)
          changed |= useOldBufferMethod(method, (MethodInsnNode) insn);
        if (!(insn instanceof InvokeDynamicInsnNode))
          continue;
        InvokeDynamicInsnNode site = (InvokeDynamicInsnNode) insn;
        if (!site.bsm.getOwner().equals("java/lang/invoke/LambdaMetafactory")) {
          throw new IOException(file + ": " + site.bsm.getOwner() + " (compile for Java 8)");
        }
        String name = host.name + "$$Lambda" + count;
        Method bridge = addBridge(host, isInterface, "$lambda$bridge" + count++, site);
        Files.write(file.resolveSibling(name.substring(name.lastIndexOf('/') + 1) + ".class"),
            lambdaClass(name, host.name, isInterface, bridge, site));
        method.instructions.set(
            site, new MethodInsnNode(INVOKESTATIC, name, "create", site.desc, false));
      }
    }
    if (count == 0 && !changed)
      return;
    ClassWriter out = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    host.accept(out);
    Files.write(file, out.toByteArray());
  }

  /**
   * Code compiled by a JDK after 8, like Debian's ICU4J, calls Buffer overrides Android 10 lacks.
   */
  private static boolean useOldBufferMethod(MethodNode method, MethodInsnNode call) {
    String returnsOwner = ")L" + call.owner + ";";
    if (!call.owner.matches("java/nio/\\w+Buffer") || !call.desc.endsWith(returnsOwner)
        || !call.name.matches("position|limit|mark|reset|clear|flip|rewind")) {
      return false;
    }
    call.desc = call.desc.replace(returnsOwner, ")Ljava/nio/Buffer;");
    method.instructions.insert(call, new TypeInsnNode(CHECKCAST, call.owner));
    return true;
  }

  /** Adds to host a static method that calls the site's target, receiver first. */
  private static Method addBridge(
      ClassNode host, boolean isInterface, String name, InvokeDynamicInsnNode site) {
    Handle target = (Handle) site.bsmArgs[1];
    Type owner = Type.getObjectType(target.getOwner());
    List<Type> params = new ArrayList<>(Arrays.asList(Type.getArgumentTypes(target.getDesc())));
    Type result = Type.getReturnType(target.getDesc());
    int opcode;
    switch (target.getTag()) {
      case H_INVOKESTATIC:
        opcode = INVOKESTATIC;
        break;
      case H_NEWINVOKESPECIAL:
        opcode = INVOKESPECIAL;
        result = owner;
        break;
      case H_INVOKESPECIAL:
        opcode = INVOKESPECIAL;
        params.add(0, owner);
        break;
      case H_INVOKEINTERFACE:
        opcode = INVOKEINTERFACE;
        params.add(0, owner);
        break;
      default:
        opcode = INVOKEVIRTUAL;
        params.add(0, owner);
        break;
    }
    Method bridge = new Method(name, result, params.toArray(new Type[0]));
    GeneratorAdapter g = new GeneratorAdapter(
        ACC_STATIC | ACC_SYNTHETIC | (isInterface ? ACC_PUBLIC : 0), bridge, null, null, host);
    if (target.getTag() == H_NEWINVOKESPECIAL) {
      g.newInstance(owner);
      g.dup();
    }
    g.loadArgs();
    g.visitMethodInsn(
        opcode, target.getOwner(), target.getName(), target.getDesc(), target.isInterface());
    g.returnValue();
    g.endMethod();
    return bridge;
  }

  private static byte[] lambdaClass(String name, String host, boolean hostIsInterface,
      Method bridge, InvokeDynamicInsnNode site) {
    Set<String> interfaces = new LinkedHashSet<>();
    Set<Type> signatures = new LinkedHashSet<>();
    interfaces.add(Type.getReturnType(site.desc).getInternalName());
    signatures.add((Type) site.bsmArgs[0]);
    if (site.bsm.getName().equals("altMetafactory")) {
      Iterator<Object> extra = Arrays.asList(site.bsmArgs).listIterator(3);
      int flags = (Integer) extra.next();
      if ((flags & LambdaMetafactory.FLAG_SERIALIZABLE) != 0)
        interfaces.add("java/io/Serializable");
      if ((flags & LambdaMetafactory.FLAG_MARKERS) != 0) {
        for (int n = (Integer) extra.next(); n > 0; n--) {
          interfaces.add(((Type) extra.next()).getInternalName());
        }
      }
      if ((flags & LambdaMetafactory.FLAG_BRIDGES) != 0) {
        for (int n = (Integer) extra.next(); n > 0; n--) signatures.add((Type) extra.next());
      }
    }

    Type self = Type.getObjectType(name);
    Type[] captures = Type.getArgumentTypes(site.desc);
    ClassWriter out = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    out.visit(V1_8, ACC_FINAL | ACC_SUPER | ACC_SYNTHETIC, name, null, "java/lang/Object",
        interfaces.toArray(new String[0]));

    Method init = new Method("<init>", Type.VOID_TYPE, captures);
    GeneratorAdapter g = new GeneratorAdapter(ACC_PRIVATE, init, null, null, out);
    g.loadThis();
    g.invokeConstructor(Type.getType(Object.class), Method.getMethod("void <init>()"));
    for (int i = 0; i < captures.length; i++) {
      out.visitField(ACC_PRIVATE | ACC_FINAL, "f" + i, captures[i].getDescriptor(), null, null);
      g.loadThis();
      g.loadArg(i);
      g.putField(self, "f" + i, captures[i]);
    }
    g.returnValue();
    g.endMethod();

    g = new GeneratorAdapter(ACC_STATIC, new Method("create", site.desc), null, null, out);
    g.newInstance(self);
    g.dup();
    g.loadArgs();
    g.invokeConstructor(self, init);
    g.returnValue();
    g.endMethod();

    Type instantiated = (Type) site.bsmArgs[2];
    for (Type signature : signatures) {
      g = new GeneratorAdapter(
          ACC_PUBLIC, new Method(site.name, signature.getDescriptor()), null, null, out);
      for (int i = 0; i < captures.length; i++) {
        g.loadThis();
        g.getField(self, "f" + i, captures[i]);
      }
      Type[] params = signature.getArgumentTypes();
      for (int i = 0; i < params.length; i++) {
        Type exact = instantiated.getArgumentTypes()[i];
        g.loadArg(i);
        convert(g, params[i], exact);
        convert(g, exact, bridge.getArgumentTypes()[captures.length + i]);
      }
      g.visitMethodInsn(
          INVOKESTATIC, host, bridge.getName(), bridge.getDescriptor(), hostIsInterface);
      if (signature.getReturnType().getSort() != Type.VOID) {
        convert(g, bridge.getReturnType(), instantiated.getReturnType());
      }
      g.returnValue();
      g.endMethod();
    }
    return out.toByteArray();
  }

  /** Converts the value on top of the stack as LambdaMetafactory would. */
  private static void convert(GeneratorAdapter g, Type from, Type to) {
    if (from.equals(to))
      return;
    boolean fromPrimitive = from.getSort() < Type.ARRAY;
    boolean toPrimitive = to.getSort() < Type.ARRAY;
    if (fromPrimitive && toPrimitive) {
      g.cast(from, to);
    } else if (fromPrimitive) {
      g.valueOf(from);
    } else if (!toPrimitive) {
      g.checkCast(to);
    } else if (from.equals(Type.getType(Character.class))) {
      g.unbox(Type.CHAR_TYPE);
      g.cast(Type.CHAR_TYPE, to);
    } else {
      g.unbox(to);
      if (to.getSort() == Type.BYTE || to.getSort() == Type.SHORT)
        g.cast(Type.INT_TYPE, to);
    }
  }
}
