#pragma once

#include <nlohmann/json_fwd.hpp>

namespace leadline {

using Json = nlohmann::json;

}  // namespace leadline
