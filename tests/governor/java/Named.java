/** Named NAME[:STACK_KB]...: prints the depth that a thread of each name reaches, as NAME=DEPTH. */
public class Named {
  public static void main(String[] args) throws Exception {
    for (String arg : args) {
      String[] parts = arg.split(":");
      long stackSize = parts.length > 1 ? Long.parseLong(parts[1]) * 1024 : 0;
      int[] depth = {0};
      Thread thread = new Thread(null, () -> depth[0] = Storm.depth(), parts[0], stackSize);
      thread.start();
      thread.join();
      System.out.println(parts[0] + "=" + depth[0]);
    }
  }
}
