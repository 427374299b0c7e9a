#pragma once

#include <cstdint>
#include <filesystem>

#include "orchestrator/tools/simulation/world.hpp"

namespace leadline::simulation {

/// Takes one study from its creation to its end through the lab's own operations, on a virtual clock.
/// An empty `lab_file` keeps the lab in memory.
Run run_study(const Plan& plan, const World& world, const Arm& arm, std::uint64_t seed,
              const std::filesystem::path& lab_file);

}  // namespace leadline::simulation
