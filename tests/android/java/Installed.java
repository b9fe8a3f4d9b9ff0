import dev.headroom.Config;
import dev.headroom.Headroom;
import dev.headroom.Status;
import java.util.Arrays;

/** Installed [OPTION=VALUE...] CLASS [ARGUMENT...]: installs Headroom, then runs a class's main. */
public class Installed {
  public static void main(String[] args) throws Exception {
    Config.Builder config = Config.builder();
    int next = 0;
    for (; args[next].contains("="); next++) {
      String[] option = args[next].split("=", 2);
      config.option(option[0], option[1]);
    }
    Status status = Headroom.install(config.build());
    if (!status.isInstalled()) {
      throw new AssertionError(status);
    }
    Object rest = Arrays.copyOfRange(args, next + 1, args.length);
    Class.forName(args[next]).getMethod("main", String[].class).invoke(null, rest);
  }
}
