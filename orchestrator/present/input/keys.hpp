#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The keys that the window and the terminal share.
namespace leadline::input {

enum class CalibrationAction { kRetake, kUndo, kUnreachable, kUnreachableFarther, kPause, kFinish };

struct Key {
  char letter = 0;  ///< A capital needs Shift.
  std::string name;
};

Key key_of(CalibrationAction action);

/// Nothing where `typed` is no action's letter.
std::optional<CalibrationAction> calibration_action(std::string_view typed);

/// "r retake, u undo, x cannot reach, …"
std::string calibration_legend();

/// A class that is named by a digit is on that digit, or every label would be off by one. The others take the digits
/// that are left, from 1 to 9 and then 0. Adding a class moves no key, unless its name is a digit that is taken.
class ClassKeys {
 public:
  explicit ClassKeys(std::vector<std::string> classes);

  /// Of the class at `index`. Nothing once the digits have run out.
  std::optional<char> digit(std::size_t index) const { return digits_.at(index); }

  /// From a class's name, its digit or, where no name is a number, its place in the list.
  std::optional<std::string> class_of(std::string_view typed) const;

  /// "1 slip, 2 hold"
  std::string legend() const;

 private:
  /// What to type for a class in place of its name, if anything.
  std::string shorthand(std::size_t index) const;

  std::vector<std::string> classes_;
  std::vector<std::optional<char>> digits_;
  bool any_numeric_;
};

}  // namespace leadline::input
