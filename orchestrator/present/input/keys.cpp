#include "orchestrator/present/input/keys.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include <fmt/format.h>

#include "orchestrator/present/summary/wording.hpp"

namespace leadline::input {
namespace {

using summary::Wording;

/// In the order of CalibrationAction.
std::array<Key, 6> calibration_keys() {
  return {{{'r', Wording::tr("Retake")},
           {'u', Wording::tr("Undo")},
           {'x', Wording::tr("Cannot reach")},
           {'X', Wording::tr("Nor anything farther")},
           {'p', Wording::tr("Pause")},
           {'f', Wording::tr("Finish")}}};
}

bool is_number(const std::string& name) { return name.find_first_not_of("-.0123456789") == std::string::npos; }

bool is_digit(const std::string& name) { return name.size() == 1 && name[0] >= '0' && name[0] <= '9'; }

}  // namespace

Key key_of(CalibrationAction action) { return calibration_keys().at(static_cast<std::size_t>(action)); }

std::optional<CalibrationAction> calibration_action(std::string_view typed) {
  for (int action = 0; const Key& key : calibration_keys()) {
    if (typed == std::string_view(&key.letter, 1)) return static_cast<CalibrationAction>(action);
    ++action;
  }
  return std::nullopt;
}

std::string calibration_legend() {
  std::vector<std::string> parts;
  for (auto [letter, name] : calibration_keys()) {
    name.front() = static_cast<char>(std::tolower(static_cast<unsigned char>(name.front())));
    parts.push_back(fmt::format("{} {}", letter, name));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

ClassKeys::ClassKeys(std::vector<std::string> classes)
    : classes_(std::move(classes)), digits_(classes_.size()), any_numeric_(std::ranges::any_of(classes_, is_number)) {
  std::string free = "1234567890";
  std::erase_if(free, [&](char digit) { return std::ranges::count(classes_, std::string{digit}) > 0; });
  for (std::size_t i = 0, taken = 0; i < classes_.size(); ++i) {
    if (is_digit(classes_[i])) {
      digits_[i] = classes_[i].front();
    } else if (taken < free.size()) {
      digits_[i] = free[taken++];
    }
  }
}

std::optional<std::string> ClassKeys::class_of(std::string_view typed) const {
  if (typed.empty()) return std::nullopt;
  for (std::size_t i = 0; i < classes_.size(); ++i) {
    if (typed == classes_[i] || typed == shorthand(i) || (!any_numeric_ && typed == std::to_string(i + 1))) {
      return classes_[i];
    }
  }
  return std::nullopt;
}

std::string ClassKeys::legend() const {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < classes_.size(); ++i) {
    const std::string key = shorthand(i);
    parts.push_back(key.empty() || key == classes_[i] ? classes_[i] : key + " " + classes_[i]);
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string ClassKeys::shorthand(std::size_t index) const {
  if (const std::optional<char> key = digit(index)) return {*key};
  return any_numeric_ ? "" : std::to_string(index + 1);
}

}  // namespace leadline::input
