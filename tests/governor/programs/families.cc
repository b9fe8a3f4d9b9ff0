// One std::thread goes 4 MB deep after a crowd of others has used up the address space.
#include <cstdio>
#include <future>
#include <thread>
#include <vector>

static int descend(int frames) {
  volatile char frame[1024] = {1};
  return frames == 0 ? 0 : descend(frames - 1) + frame[0];
}

int main() {
  std::promise<void> go;
  std::shared_future<void> ready = go.get_future().share();
  std::vector<std::thread> threads;
  threads.emplace_back([&] {
    ready.wait();
    std::printf("%d\n", descend(4000));
  });
  while (threads.size() < 300) threads.emplace_back([&] { ready.wait(); });
  go.set_value();
  for (std::thread &thread : threads) thread.join();
}
