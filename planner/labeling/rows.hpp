#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace leadline::planner {

/// A view of a row-major table of features.
struct Rows {
  const float* data = nullptr;
  std::size_t count = 0;
  std::size_t width = 0;

  static Rows of(std::span<const float> values, std::size_t width) {
    return {values.data(), values.size() / width, width};
  }

  std::span<const float> operator[](std::size_t row) const { return {data + row * width, width}; }
  [[nodiscard]] Rows slice(std::size_t first, std::size_t rows) const { return {data + first * width, rows, width}; }
  [[nodiscard]] std::span<const float> values() const { return {data, count * width}; }
  /// A copy of the chosen rows, row-major.
  [[nodiscard]] std::vector<float> gather(std::span<const std::uint32_t> chosen) const;
};

/// `Rows::of` for a user's values: throws std::invalid_argument if they end in mid-row.
Rows whole_rows(std::span<const float> values, std::size_t width);

/// Class probabilities by each member of a model: a network, a group of trees, a draw from a posterior. Stored as
/// [member][class][row], so that the rules' loops run along rows.
struct Beliefs {
  std::size_t members = 0;
  std::size_t classes = 0;
  std::size_t rows = 0;
  std::vector<float> values;

  Beliefs() = default;
  Beliefs(std::size_t member_count, std::size_t class_count, std::size_t row_count)
      : members(member_count), classes(class_count), rows(row_count), values(members * classes * rows) {}

  /// One probability for each row.
  float* of(std::size_t member, std::size_t label) { return values.data() + (member * classes + label) * rows; }
  [[nodiscard]] const float* of(std::size_t member, std::size_t label) const {
    return values.data() + (member * classes + label) * rows;
  }
};

}  // namespace leadline::planner
