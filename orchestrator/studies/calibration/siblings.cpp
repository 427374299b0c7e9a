#include "orchestrator/studies/calibration/siblings.hpp"

#include <nlohmann/json.hpp>

#include "orchestrator/studies/calibration/placements.hpp"
#include "orchestrator/lab/study_log.hpp"

namespace leadline {

Json find_siblings(db::LabFile& file, const db::StudyRow& study, const CameraSpec& camera) {
  Json siblings = Json::array();
  const std::vector<db::StudyRow> rows = file.studies_of_camera_type(camera.type);
  for (auto row = rows.rbegin(); row != rows.rend() && siblings.size() < planner::kMaxSiblings; ++row) {
    if (row->id == study.id || row->samples == 0) continue;
    if (parse_calibration_spec(Json::parse(row->spec)).camera.simulated() != camera.simulated()) continue;
    StudyLog log;
    file.read_log(row->id, [&](db::Entry entry) { log.add(std::move(entry)); });
    siblings.push_back({{"name", row->name},
                        {"samples", log.count()},
                        {"last_sample", log.samples().size()},
                        {"entries", log.entries().size()}});
  }
  return siblings;
}

std::vector<planner::Sibling> load_siblings(db::LabFile& file, const Json& siblings) {
  std::vector<planner::Sibling> loaded;
  for (const Json& listed : siblings) {
    const db::StudyRow row = file.study(listed.at("name")).value();
    const CalibrationSpec spec = parse_calibration_spec(Json::parse(row.spec));
    StudyLog log;
    file.read_log(row.id, [&](db::Entry entry) { log.add(std::move(entry)); }, listed.at("entries"));
    planner::Sibling sibling;
    for (const Sample& sample : log.samples()) {
      if (sample.counts()) sibling.placements.push_back(placement_of(*sample.told, spec.camera.origin_offset_mm));
    }
    loaded.push_back(std::move(sibling));
  }
  return loaded;
}

}  // namespace leadline
