#pragma once

#include <optional>
#include <string>
#include <vector>

#include "orchestrator/api/details.hpp"
#include "orchestrator/cli/terminal.hpp"

namespace leadline::cli {

Lines status_text(const api::Status& status);

std::string request_text(const api::Request& request);

/// Which columns became features, and what became of the others.
Lines columns_text(const std::optional<std::vector<api::Column>>& columns);

/// "1 item" or "2 items".
std::string counted(std::int64_t count, std::string_view noun);

}  // namespace leadline::cli
