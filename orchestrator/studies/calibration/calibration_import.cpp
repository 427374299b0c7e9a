// A table of measurements into a calibration.
#include <algorithm>
#include <cmath>

#include <boost/container_hash/hash.hpp>
#include <fmt/core.h>

#include "orchestrator/api/checks.hpp"
#include "orchestrator/formats/table/measurements.hpp"
#include "orchestrator/studies/calibration/calibration_calls.hpp"
#include "orchestrator/studies/calibration/placements.hpp"
#include "orchestrator/studies/table_edits.hpp"

namespace leadline::calibration {
namespace {

/// So that the same table saved in another unit is the same table.
std::int64_t micrometres(double mm) { return std::llround(mm * 1000); }

std::uint64_t fingerprint(const event::Placement& placement) {
  return boost::hash_value(std::pair(micrometres(placement.true_mm), micrometres(placement.reading_mm)));
}

std::string placement_text(const event::Placement& placement) {
  return fmt::format("{:.7g} mm read as {:.7g}", placement.true_mm, placement.reading_mm);
}

void check_distances(const std::vector<TablePlacement>& table, const std::string& source,
                     const planner::CalibrationOptions& range) {
  for (const TablePlacement& placement : table) {
    if (std::max(placement.true_mm, std::ranges::max(placement.readings_mm)) > kMaxDistanceMm) {
      throw std::invalid_argument(fmt::format("{}, line {}: a distance is over the limit of {} km.", source,
                                              placement.line, kMaxDistanceMm / 1e6));
    }
  }
  const auto [nearest, farthest] = std::ranges::minmax_element(table, {}, &TablePlacement::true_mm);
  if (farthest->true_mm < range.min_mm / 2 || nearest->true_mm > range.max_mm * 2) {
    throw std::invalid_argument(
        fmt::format("{} runs from {:g} to {:g} mm, far from the study's {:g} to {:g} mm; check its unit.", source,
                    nearest->true_mm, farthest->true_mm, range.min_mm, range.max_mm));
  }
}

/// By the first sample of each. Those that the study measured itself are table 0, which its export repeats.
std::map<std::int64_t, KnownTable> known_tables(const CalibrationStudy& study) {
  std::map<std::int64_t, KnownTable> tables;
  std::vector<std::int64_t> table_of(study.history().next_sample());
  for (const event::ImportDetail& import : study.imports()) {
    const std::int64_t table = import.edit_of.value_or(import.first_sample);
    tables[table].source = import.source;
    std::fill_n(table_of.begin() + import.first_sample, import.added, table);
  }
  for (const Sample& sample : study.history().samples()) {
    if (!sample.answered() || (sample.withdrawal && sample.withdrawal->replaced)) continue;
    tables[table_of[sample.sample]].rows.push_back(
        {fingerprint(*placement_in(sample)), sample.sample, !sample.counts()});
  }
  return tables;
}

}  // namespace

api::Imported import_table(CalibrationStudy& study, const api::ImportMeasurements& call, const Actor& actor) {
  const History& history = study.history();
  if (!call.unit.empty()) one_of("unit", call.unit, std::array<std::string, 3>{"m", "cm", "mm"});
  const std::vector<TablePlacement> table =
      read_measurements(call.table.bytes, call.source, {call.true_column, call.reading_column, call.unit});
  check_distances(table, call.source, study.setup().planner);

  const auto placement_at = [&](std::size_t row) { return placement_from(table[row].true_mm, table[row].readings_mm); };
  const auto stored = [&](std::int64_t sample) -> const event::Placement& {
    return *placement_in(history.sample(sample));
  };
  std::vector<std::uint64_t> fingerprints(table.size());
  for (std::size_t row = 0; row < table.size(); ++row) fingerprints[row] = fingerprint(placement_at(row));
  const TableEdits edits =
      find_edits(fingerprints, call.source, call.as_new ? std::map<std::int64_t, KnownTable>() : known_tables(study),
                 [&](std::size_t row, std::int64_t sample, bool /*in_place*/) {
                   return micrometres(table[row].true_mm) == micrometres(stored(sample).true_mm) ||
                          micrometres(placement_at(row).reading_mm) == micrometres(stored(sample).reading_mm);
                 });

  api::Imported reply;
  std::vector<Entry> entries;
  for (const std::size_t row : edits.changed) {
    const std::int64_t sample = *edits.same_as[row];
    note_change(reply, fmt::format("Line {}, {}, replaces sample {}, {}.", table[row].line,
                                   placement_text(placement_at(row)), sample, placement_text(stored(sample))));
    if (history.sample(sample).counts())
      entries.push_back(actor.does(event::Withdrawn{sample, "its row was edited", true}));
  }
  for (const std::int64_t sample : edits.gone) {
    note_gone(reply, fmt::format("Sample {}, {}, is not in this table. It still counts, unless you withdraw it.",
                                 sample, placement_text(stored(sample))));
  }
  reply.added = std::count(edits.same_as.begin(), edits.same_as.end(), std::nullopt);
  reply.already_known = std::ssize(table) - reply.added - reply.changed;
  if (reply.added + reply.changed > 0) {
    study.choose_siblings();
    const std::string camera = camera_name(camera_identity(study.setup().camera, history));
    entries.reserve(entries.size() + reply.added + reply.changed + 1);
    for (std::size_t row = 0; row < table.size(); ++row) {
      if (edits.same_as[row] && !std::ranges::binary_search(edits.changed, row)) continue;
      event::Placement placement = placement_at(row);
      placement.camera = camera;
      entries.push_back(actor.does(event::Told{.purpose = api::Purpose::kImport, .answer = std::move(placement)}));
    }
    entries.push_back(actor.does(event::Imported{event::detail(event::ImportDetail{
        call.source, std::ssize(table), history.next_sample(), reply.added + reply.changed, edits.edit_of})}));
    study.record(std::move(entries));
    study.settle();
  }
  reply.samples = history.count();
  return reply;
}

}  // namespace leadline::calibration
