// Goroutines that each hold a thread in C, 512 KB deep.
package main

/*
#include <string.h>
#include <unistd.h>
static int deep(int n) {
  volatile char frame[512 << 10];
  usleep(50000);
  memset((char *)frame, n, sizeof frame);
  return frame[0];
}
*/
import "C"
import "fmt"

func main() {
	results := make(chan int)
	for i := 0; i < 20; i++ {
		go func(n int) { results <- int(C.deep(C.int(n))) }(i)
	}
	sum := 0
	for i := 0; i < 20; i++ {
		sum += <-results
	}
	fmt.Println(sum)
}
