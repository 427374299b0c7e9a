#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "orchestrator/api/spec.hpp"
#include "orchestrator/tools/simulation/results.hpp"

namespace leadline::simulation {

struct Seeds {
  std::uint64_t first = 1;
  std::uint64_t count = 20;
};

/// "100" is seeds 1 to 100, and "101-200" is those.
Seeds parse_seeds(const std::string& text);

struct Sweep {
  std::vector<std::string> rules;   ///< Empty for the study's own.
  std::vector<std::string> models;  ///< Likewise.
  Seeds seeds;
  std::filesystem::path keep;  ///< A folder for each run's lab file. Empty keeps them in memory.
  std::function<void(std::size_t total)> on_run_done;  ///< Called from one thread at a time.
};

/// Runs every model with every rule, and with `random` and `sweep`, on each seed. A run depends only on its model,
/// rule and seed, so neither the number of threads nor the other runs change it.
Results simulate(const api::StudySpec& study, const Sweep& sweep);

}  // namespace leadline::simulation
