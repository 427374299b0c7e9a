#include "tests/benchmarks/benchmark.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <map>
#include <vector>

#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace leadline::bench {
namespace {

auto& rows() {
  static std::map<std::string, void (*)(Stopwatch&)> by_name;
  return by_name;
}

/// Of this process, or of a program that it ran, whichever is larger.
double peak_mb() {
  rusage self{};
  rusage children{};
  getrusage(RUSAGE_SELF, &self);
  getrusage(RUSAGE_CHILDREN, &children);
  return static_cast<double>(std::max(self.ru_maxrss, children.ru_maxrss)) / 1024;
}

bool run_apart(const std::string& name, void (*run)(Stopwatch&)) {
  std::fflush(stdout);
  const pid_t child = fork();
  if (child == 0) {
    Stopwatch watch;
    run(watch);
    fmt::print("{:<52}{:>12.3f}{:>10.0f}  {}\n", name, watch.median_ms, peak_mb(), watch.remark);
    std::fflush(stdout);
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  if (status != 0) fmt::print("{:<52}{:>12}\n", name, "failed");
  return status == 0;
}

}  // namespace

Row::Row(const char* name, void (*run)(Stopwatch&)) noexcept { rows().emplace(name, run); }

void Stopwatch::time(int runs, const std::function<void()>& work) {
  std::vector<double> times_ms(runs);
  for (double& time_ms : times_ms) {
    const auto start = std::chrono::steady_clock::now();
    work();
    time_ms = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(times_ms);
  median_ms = times_ms[times_ms.size() / 2];
}

}  // namespace leadline::bench

/// Runs the rows whose names contain any argument, or all of them.
int main(int argc, char** argv) try {
  const std::vector<std::string> wanted(argv + 1, argv + argc);
  fmt::print("{:<52}{:>12}{:>10}\n", "", "median ms", "peak MB");
  bool all_ran = true;
  for (const auto& row : leadline::bench::rows()) {
    const auto matches = [&](const std::string& part) { return row.first.find(part) != std::string::npos; };
    if (wanted.empty() || std::ranges::any_of(wanted, matches)) {
      all_ran &= leadline::bench::run_apart(row.first, row.second);
    }
  }
  return all_ran ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
