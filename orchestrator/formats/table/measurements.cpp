#include "orchestrator/formats/table/measurements.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <stdexcept>
#include <unordered_map>

#include <fmt/core.h>

#include "orchestrator/api/distance.hpp"
#include "orchestrator/formats/table/spelling.hpp"
#include "orchestrator/formats/table/table.hpp"

namespace leadline {
namespace {

constexpr double kFarthestMm = 1e7;
/// A tracked board's distance wavers from row to row. More than this share means that it was moved.
constexpr double kPlacementSpread = 0.02;

std::string_view unit_symbol(std::string_view word) {
  if (is_one_of(word, {"millimetre", "millimetres", "millimeter", "millimeters"})) return "mm";
  if (is_one_of(word, {"centimetre", "centimetres", "centimeter", "centimeters"})) return "cm";
  if (is_one_of(word, {"metre", "metres", "meter", "meters"})) return "m";
  if (is_one_of(word, {"inch", "inches"})) return "in";
  return word == "feet" ? "ft" : word;
}

std::optional<double> mm_per(std::string_view word) {
  const auto* const unit = std::ranges::find(kLengthUnits, unit_symbol(word), &LengthUnit::symbol);
  return unit == kLengthUnits.end() ? std::nullopt : std::optional(unit->mm);
}

enum class Quantity { kTrueDistance, kReading, kSomeDistance, kOther };

struct DistanceName {
  Quantity quantity = Quantity::kOther;
  std::optional<double> mm_per_unit;
};

DistanceName parse_distance_name(std::string_view name) {
  std::vector<std::string> words = name_words(name);
  const std::optional<double> unit = words.empty() ? std::nullopt : mm_per(words.back());
  if (unit) words.pop_back();
  bool is_true = false;
  bool is_reading = false;
  for (const std::string& word : words) {
    if (is_one_of(word, {"true", "truth", "groundtruth", "gt", "actual", "real", "reference", "ref", "tape"})) {
      is_true = true;
    } else if (is_one_of(word, {"reading", "observed", "reported", "camera", "sensor"})) {
      is_reading = true;
    } else if (!is_one_of(word, {"distance", "dist", "depth", "range", "z", "measured", "ground", "in"})) {
      return {Quantity::kOther, unit};
    }
  }
  const bool names_a_device = !unit && words.size() == 1 && is_one_of(words[0], {"camera", "sensor"});
  if (words.empty() || names_a_device || (is_true && is_reading)) return {Quantity::kOther, unit};
  return {is_true ? Quantity::kTrueDistance : is_reading ? Quantity::kReading : Quantity::kSomeDistance, unit};
}

/// The one column, other than `taken`, whose name says `quantity`. Names with a unit go before those without.
std::optional<std::size_t> only_column(const Table& table, Quantity quantity, std::optional<std::size_t> taken,
                                       std::string_view option) {
  std::vector<std::size_t> with_unit;
  std::vector<std::size_t> without;
  for (std::size_t column = 0; column < table.columns().size(); ++column) {
    const DistanceName name = parse_distance_name(table.columns()[column]);
    if (name.quantity == quantity && column != taken) (name.mm_per_unit ? with_unit : without).push_back(column);
  }
  const std::vector<std::size_t>& found = with_unit.empty() ? without : with_unit;
  if (found.size() > 1) {
    table.fail(fmt::format("both {} and {} could be the distance meant; choose one with {}.",
                           quote_cell(table.columns()[found[0]]), quote_cell(table.columns()[found[1]]), option));
  }
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

struct DistanceColumn {
  std::size_t index = 0;
  double mm_per_unit = 1;

  double read(const Rows& row) const {
    const double mm = row.number(index) * mm_per_unit;
    if (mm < 0 || mm > kFarthestMm) {
      row.fail(index,
               quote_cell(row.text(index)) + " is not a distance between 0 and 10 km; correct it or delete the row.");
    }
    return std::round(mm * 1e6) / 1e6;  // So that 0.939 m and 939 mm are the same number.
  }
};

DistanceColumn with_unit(const Table& table, std::size_t column, std::optional<double> told) {
  const std::optional<double> named = parse_distance_name(table.columns()[column]).mm_per_unit;
  if (!named && !told) {
    table.fail(fmt::format("column {} names no unit; add m, cm or mm to its name, or give --unit.",
                           quote_cell(table.columns()[column])));
  }
  return {column, named ? *named : *told};
}

struct DistanceColumns {
  DistanceColumn truth;
  DistanceColumn reading;
};

DistanceColumns find_distances(const Table& table, const MeasurementOptions& options) {
  std::optional<std::size_t> truth;
  std::optional<std::size_t> reading;
  if (!options.true_column.empty()) truth = table.require(options.true_column);
  if (!options.reading_column.empty()) reading = table.require(options.reading_column);
  if (!truth) truth = only_column(table, Quantity::kTrueDistance, reading, "--true-column");
  if (!reading) reading = only_column(table, Quantity::kReading, truth, "--reading-column");
  // "Distance" or "measured" is whichever of the two the other column is not.
  if (reading && !truth) truth = only_column(table, Quantity::kSomeDistance, reading, "--true-column");
  if (truth && !reading) reading = only_column(table, Quantity::kSomeDistance, truth, "--reading-column");
  if (!truth || !reading) {
    table.fail(fmt::format("no column is named as the {} (it has {}); add one such as {}, or name it with {}.",
                           truth ? "camera's reading" : "true distance", table.list_columns(),
                           truth ? "reading_mm" : "true_mm", truth ? "--reading-column" : "--true-column"));
  }
  if (truth == reading) table.fail("the true distance and the reading are the same column; name two.");

  const std::optional<double> told = mm_per(fold_case(options.unit));
  if (!told && !options.unit.empty()) {
    throw std::invalid_argument(fmt::format("The unit {} is not known; use m, cm or mm.", quote_cell(options.unit)));
  }
  const DistanceColumns columns{with_unit(table, *truth, told), with_unit(table, *reading, told)};
  if (told && columns.truth.mm_per_unit != told && columns.reading.mm_per_unit != told) {
    table.fail(
        fmt::format("its header names another unit than {}; leave out --unit, or correct the header.", options.unit));
  }
  return columns;
}

std::optional<std::size_t> find_placement_column(const Table& table) {
  if (const std::optional<std::size_t> column = table.find("placement")) return column;
  // In other tables than Leadline's own, `sample` counts readings.
  return table.find("request") ? table.find("sample") : std::nullopt;
}

}  // namespace

std::vector<TablePlacement> read_measurements(std::string_view bytes, const std::string& source,
                                              const MeasurementOptions& options) {
  const Table table(bytes, source);
  const DistanceColumns columns = find_distances(table, options);
  const std::optional<std::size_t> named_by = find_placement_column(table);

  std::vector<TablePlacement> placements;
  std::unordered_map<std::string, std::size_t> index_of_name;
  for (Rows row = table.rows(); row.next();) {
    const double true_mm = columns.truth.read(row);
    std::size_t index = placements.size();
    if (named_by && !row.text(*named_by).empty()) {
      index = index_of_name.try_emplace(std::string(row.text(*named_by)), index).first->second;
    } else if (index > 0 && placements.back().true_mm == true_mm) {
      --index;
    }
    if (index == placements.size()) placements.push_back({.true_mm = true_mm, .line = row.line()});

    TablePlacement& placement = placements[index];
    if (std::abs(true_mm - placement.true_mm) > kPlacementSpread * placement.true_mm) {
      row.fail(*named_by, fmt::format("this placement is at {} mm here and {} mm on line {}; give each its own name.",
                                      true_mm, placement.true_mm, placement.line));
    }
    placement.readings_mm.push_back(columns.reading.read(row));
    placement.true_mm += (true_mm - placement.true_mm) / static_cast<double>(placement.readings_mm.size());
  }
  if (placements.empty()) table.fail("there are no rows under the header.");

  // Among repeated readings, a zero is a frame with no depth.
  for (TablePlacement& placement : placements) {
    if (std::ranges::max(placement.readings_mm) > 0) std::erase(placement.readings_mm, 0.0);
  }
  return placements;
}

}  // namespace leadline
