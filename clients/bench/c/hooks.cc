// Hooks that do not match. `go run ./clients/bench c` runs this with a mapped file.
#include <benchmark/benchmark.h>
#include <conan.h>

static void hit(benchmark::State &state) {
    for (auto _ : state) {
        conan_hit(0);
    }
}
BENCHMARK(hit);

static void trigger(benchmark::State &state) {
    for (auto _ : state) {
        benchmark::DoNotOptimize(conan_trigger(CONAN_BEFORE, CONAN_LEADER, CONAN_SEND, 0, 2));
    }
}
BENCHMARK(trigger);
