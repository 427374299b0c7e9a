#pragma once

#include <any>

#include "orchestrator/lab/lab.hpp"

namespace leadline {

/// Carries out a call that its caller may make.
std::any handle(Lab& lab, const Call& call);

}  // namespace leadline
