#pragma once

#include <string>
#include <vector>

#include <fmt/core.h>

#include "orchestrator/api/json.hpp"

namespace leadline::summary {

/// Words and times for a reader: English and UTC, unless a program sets its own at its start.
struct Wording {
  static std::string (*translate)(const char* text);
  static std::string (*time)(const std::string& iso_time);

  /// `text` translated, with each {} filled in.
  template <class... Values>
  static std::string tr(const char* text, const Values&... values) {
    return fmt::vformat(translate(text), fmt::make_format_args(values...));
  }
};

/// Stands for a value that is not known.
inline constexpr const char* kUnknown = "–";

/// A state, kind, verdict, purpose or outcome of the HTTP calls, as a reader would say it.
std::string term(const std::string& wire_name);

/// "12 of 24", or "12" for a study with no budget.
std::string progress_text(const Json& status);

/// An error's size, to two or three figures: "0.42 mm", "3.1 mm", "87 mm".
std::string size_text(double mm);

// These read `key` of a reply, and give kUnknown where it is left out.
std::string plain_text(const Json& object, const char* key);
std::string number_text(const Json& object, const char* key, int decimals, bool with_sign = false);
std::string percent_text(const Json& object, const char* key);
std::string size_text(const Json& object, const char* key);
std::string time_text(const Json& object, const char* key);

/// What lies at `key`, or null, which reads as an empty list or object.
const Json& part(const Json& object, const char* key);

/// The numbers of a list, with NaN for null.
std::vector<double> numbers(const Json& list);

}  // namespace leadline::summary
