#pragma once

#include "orchestrator/api/refusal.hpp"

namespace leadline {

/// How any exception is told to a user.
Refusal refusal_of(const std::exception& error);

}  // namespace leadline
