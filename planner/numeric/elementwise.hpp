#pragma once

#include <span>

namespace leadline::planner {

/// Replaces each value by its exponential, several at a time. No value may exceed 88 (float) or 706 (double).
void exp_in_place(std::span<float> values);
void exp_in_place(std::span<double> values);

/// Replaces each value by its natural logarithm, several at a time. Every value must be positive.
void log_in_place(std::span<float> values);
void log_in_place(std::span<double> values);

}  // namespace leadline::planner
