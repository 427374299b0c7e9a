#pragma once

#include <string>
#include <string_view>

namespace leadline::report {

/// Text that stays text inside an HTML or XML element, or a quoted attribute.
std::string escape(std::string_view text);

}  // namespace leadline::report
