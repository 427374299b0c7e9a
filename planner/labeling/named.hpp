#pragma once

#include <stdexcept>
#include <string_view>
#include <vector>

#include <fmt/format.h>

namespace leadline::planner {

template <class Table>
std::vector<std::string_view> names_in(const Table& table) {
  std::vector<std::string_view> names;
  names.reserve(table.size());
  for (const auto& entry : table) names.push_back(entry.name);
  return names;
}

/// The entry of `table` that a labeling study's `planner.KEY` names.
template <class Table>
const auto& find_named(const Table& table, std::string_view name, std::string_view key) {
  for (const auto& entry : table) {
    if (entry.name == name) return entry;
  }
  throw std::invalid_argument(fmt::format("planner.{} \"{}\" is not a {} for labeling; choose one of {}.", key, name,
                                          key, fmt::join(names_in(table), ", ")));
}

}  // namespace leadline::planner
