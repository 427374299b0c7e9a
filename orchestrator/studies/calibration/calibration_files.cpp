// Tables into a calibration, and files out of it.
#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "orchestrator/studies/calibration/calibration_study.hpp"
#include "orchestrator/studies/calibration/placements.hpp"
#include "orchestrator/api/version.hpp"
#include "orchestrator/formats/secrets.hpp"
#include "orchestrator/formats/table/csv_writer.hpp"
#include "sensors/correction/correction_file.hpp"

namespace leadline {
namespace {

/// To the micrometre, so that the same table saved in another unit is the same table.
std::array<std::int64_t, 2> fingerprint(const db::Entry& placement) {
  return {std::llround(*placement.true_mm * 1000), std::llround(*placement.reading_mm * 1000)};
}

std::string digest_of(std::span<const db::Entry> placements) {
  std::vector<std::array<std::int64_t, 2>> values(placements.size());
  std::ranges::transform(placements, values.begin(), fingerprint);
  std::ranges::sort(values);
  return digest({reinterpret_cast<const char*>(values.data()), std::span(values).size_bytes()});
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

}  // namespace

/// A table is known as far as it starts with the whole of an earlier import, or of this study's own export.
std::size_t CalibrationStudy::already_imported(std::span<const db::Entry> placements) const {
  std::vector<const db::Entry*> own;
  for (const Sample& sample : log().samples()) {
    if (sample.counts()) own.push_back(sample.told);
  }
  own.resize(std::min(own.size(), placements.size()));
  const auto same = [](const db::Entry* a, const db::Entry& b) { return fingerprint(*a) == fingerprint(b); };
  std::size_t known = std::ranges::equal(own, placements.first(own.size()), same) ? own.size() : 0;

  for (const db::Entry& entry : log().entries()) {
    if (entry.kind != db::Kind::kImport) continue;
    const Json earlier = Json::parse(entry.detail);
    const std::size_t rows = earlier.at("placements");
    const auto added =
        std::span(log().samples()).subspan(earlier.at("first_sample").get<std::size_t>() - 1, earlier.at("added"));
    if (rows > known && rows <= placements.size() && std::ranges::any_of(added, &Sample::counts) &&
        earlier.at("digest") == digest_of(placements.first(rows))) {
      known = rows;
    }
  }
  return known;
}

Json CalibrationStudy::import_table(const Call& call) {
  const Fields arguments(call.arguments, "", {"true_column", "reading_column", "unit", "source", "by"});
  const Actor actor(call.caller, arguments);
  const std::string source = arguments.text("source", "the table");
  const std::vector<TablePlacement> table =
      read_measurements(call.table, source,
                        {arguments.text("true_column", ""), arguments.text("reading_column", ""),
                         arguments.choice("unit", {"m", "cm", "mm"}, "")});
  check_distances(table, source, spec_.planner);

  std::vector<db::Entry> entries;
  entries.reserve(table.size() + 1);
  for (const TablePlacement& placement : table) {
    entries.push_back({.kind = db::Kind::kSample, .who = actor.name, .purpose = "import", .camera = camera_name()});
    set_readings(entries.back(), placement.true_mm, placement.readings_mm);
  }
  const std::size_t known = already_imported(entries);
  const std::size_t added = table.size() - known;
  if (added > 0) {
    bind_siblings();
    const Json detail = {{"source", source},
                         {"placements", table.size()},
                         {"digest", digest_of(entries)},
                         {"first_sample", log().next_sample()},
                         {"added", added}};
    entries.erase(entries.begin(), entries.begin() + static_cast<std::ptrdiff_t>(known));
    entries.push_back({.kind = db::Kind::kImport, .who = actor.name, .detail = detail.dump()});
    record(std::move(entries));
    settle();
  }
  return {{"added", added}, {"already_known", known}, {"samples", log().count()}};
}

std::string CalibrationStudy::samples_csv() {
  CsvWriter csv({"sample", "true_mm", "reading_mm", "error_mm", "readings", "spread_mm", "suspect", "purpose",
                 "request", "camera", "by", "at"});
  for (const Sample& sample : log().samples()) {
    if (!sample.counts()) continue;
    const db::Entry& told = *sample.told;
    csv.integer(told.sample).number(*told.true_mm).number(*told.reading_mm);
    csv.number(placement_of(told, spec_.camera.origin_offset_mm).error_mm());
    csv.integer(told.readings).number(told.spread_mm.value_or(NAN)).integer(suspect(told.sample) ? 1 : 0);
    csv.text(told.purpose).text(told.request != 0 ? std::to_string(told.request) : "");
    csv.text(told.camera).text(told.who).text(format_time(told.at)).end_row();
  }
  return csv.take();
}

/// The uniformly drawn placements, as the model predicted them before it learnt them.
std::string CalibrationStudy::predictions_csv() const {
  CsvWriter csv({"distance_mm", "prediction", "uncertainty", "truth"});
  bool any = false;
  for (const Sample& sample : log().samples()) {
    if (!sample.counts() || !sample.told->score) continue;
    const planner::Placement placement = placement_of(*sample.told, spec_.camera.origin_offset_mm);
    const Json expected = Json::parse(sample.told->detail).at("expected");
    csv.number(placement.true_mm).number(expected["error_mm"].get<double>()).number(expected["sd_mm"].get<double>());
    csv.number(placement.error_mm()).end_row();
    any = true;
  }
  if (!any) {
    throw conflict(
        "The study has no uniformly drawn placements; they come from its closing checks, or from the rule `random`.");
  }
  return csv.take();
}

Reply CalibrationStudy::export_file(const std::string& format) {
  if (format == "predictions") return {.file = predictions_csv(), .content_type = "text/csv; charset=utf-8"};
  if (format == "samples") return {.file = samples_csv(), .content_type = "text/csv; charset=utf-8"};

  const planner::CorrectionTable table = model().correction();
  const double offset_mm = spec_.camera.origin_offset_mm;
  sensors::Correction correction{
      .pixel_noise = pixel_noise(),
      .camera = camera_identity(),
      .provenance = {.study = row().name,
                     .time = format_time(log().sample(learnt_.back()).told->at),
                     .software = fmt::format("Leadline {}", version()),
                     .model = spec_.planner.model,
                     .placements = log().count(),
                     .verdict = log().state() == db::State::kFinished ? log().last_change()->verdict : "",
                     .origin_offset_mm = offset_mm}};
  for (std::size_t i = 0; i < table.reading_mm.size(); ++i) {
    const double systematic_mm2 = table.epistemic_mm[i] * table.epistemic_mm[i];
    correction.table.push_back({table.reading_mm[i] + offset_mm, table.corrected_mm[i] + offset_mm,
                                systematic_mm2 + table.aleatoric_mm[i] * table.aleatoric_mm[i], systematic_mm2});
  }
  if (format == "lookup")
    return {.file = sensors::correction_csv(correction), .content_type = "text/csv; charset=utf-8"};
  return {.file = sensors::correction_json(correction), .content_type = kJsonFile};
}

}  // namespace leadline
