#include "orchestrator/lab/lab.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "orchestrator/studies/calibration/calibration_study.hpp"
#include "orchestrator/lab/routes.hpp"
#include "orchestrator/studies/labeling/labeling_study.hpp"
#include "orchestrator/studies/labeling/quality_gate.hpp"

namespace leadline {

struct Lab::Slot {
  explicit Slot(const db::StudyRow& row) : watched(row.kind == "labeling") {}

  bool watched;
  std::mutex mutex;
  std::unique_ptr<Study> study;
};

void check_name(const std::string& name) {
  const auto plain = [](unsigned char c) {
    return c < 128 && (std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.');
  };
  if (name.empty() || name.size() > 64 || std::isalnum(static_cast<unsigned char>(name.front())) == 0 ||
      !std::ranges::all_of(name, plain)) {
    throw std::invalid_argument(
        "`name` must be 1 to 64 letters, digits, '-', '_' and '.', and start with a letter or digit.");
  }
}

Lab::Lab(LabOptions options) : options_(std::move(options)), file_(options_.file), tokens_(file_) {}
Lab::~Lab() = default;

Reply Lab::call(const Call& call) {
  const Destination destination = find_route(call.method, call.path, call.caller);
  return destination.route->handle({*this, call, destination.study});
}

Lab::Slot& Lab::slot(const std::string& name) {
  {
    const std::lock_guard lock(slots_mutex_);
    if (const auto known = slots_.find(name); known != slots_.end()) return *known->second;
  }
  const std::optional<db::StudyRow> found = file_.study(name);
  if (!found) {
    const std::vector<db::StudyRow> rows = file_.studies();
    std::vector<std::string_view> names;
    names.reserve(rows.size());
    for (const db::StudyRow& row : rows) names.emplace_back(row.name);
    throw not_found(fmt::format("There is no study \"{:.64}\"; {}", name,
                                names.empty() ? "create one with `leadline new`." : suggest(name, names)));
  }
  const std::lock_guard lock(slots_mutex_);
  return *slots_.try_emplace(name, std::make_unique<Slot>(*found)).first->second;
}

std::unique_ptr<Study> Lab::make_study(const db::StudyRow& row) {
  StudyContext context{file_, options_.clock, [this](const auto& event) { publish(event); }, options_.simulation};
  if (row.kind == "calibration") return std::make_unique<CalibrationStudy>(std::move(context), row);
  return std::make_unique<LabelingStudy>(std::move(context), row);
}

void Lab::with_study(const std::string& name, const std::function<void(Study&)>& work) {
  Slot& held = slot(name);
  const std::lock_guard lock(held.mutex);
  if (!held.study) {
    std::unique_ptr<Study> study = make_study(file_.study(name).value());
    study->load();
    held.study = std::move(study);
  }
  try {
    held.study->settle();
    work(*held.study);
  } catch (const std::exception& error) {
    // An unforeseen failure may have left the study half changed. The log is the truth, so read it again.
    if (Refusal::from(error).status == 500) held.study.reset();
    throw;
  }
}

Json Lab::create_study(const Json& spec) {
  const Fields top(spec, "", {"name", "kind", "planner", "stop", "cost", "simulation"},
                   {"range", "camera", "reference", "labels", "pool", "requests", "robot", "schedule"});
  const db::StudyRow row{.name = top.name("name"),
                         .kind = top.choice("kind", {"calibration", "labeling"}),
                         .spec = with_stored_matcher(spec).dump(),
                         .created_at = now()};
  check_name(row.name);
  const std::string& name = row.name;
  std::unique_ptr<Study> study = make_study(row);
  try {
    study->create();
  } catch (const db::NameTaken&) {
    throw conflict(fmt::format("There is already a study \"{}\"; choose another `name`.", name));
  }
  Json status = study->status({});
  {
    const std::lock_guard lock(slots_mutex_);
    // Where another call has come first, it has loaded the study for itself.
    if (const auto [place, fresh] = slots_.try_emplace(name, std::make_unique<Slot>(study->row())); fresh) {
      place->second->study = std::move(study);
    }
    if (with_schedule_ && top.has("schedule")) with_schedule_->push_back(name);
  }
  publish([&] {
    return Json{{"type", "created"},
                {"study", name},
                {"state", status["state"]},
                {"samples", status["samples"]},
                {"at", status["created_at"]}};
  });
  return status;
}

Json Lab::list_studies() {
  Json studies = Json::array();
  for (const db::StudyRow& row : file_.studies()) {
    Json json = {{"name", row.name},
                 {"kind", row.kind},
                 {"state", db::name_of(row.state)},
                 {"samples", row.samples},
                 {"created_at", format_time(row.created_at)},
                 {"updated_at", format_time(row.updated_at)}};
    if (!row.verdict.empty()) json["verdict"] = row.verdict;
    if (!row.camera_type.empty()) json["camera_type"] = row.camera_type;
    if (Json budget = Json::parse(row.spec)["stop"]["max_samples"]; !budget.is_null()) json["max_samples"] = budget;
    studies.push_back(std::move(json));
  }
  return {{"studies", std::move(studies)}};
}

Json Lab::replay(const std::string& name) {
  slot(name);  // Refuses an unknown name.
  return make_study(file_.study(name).value())->replay();
}

std::vector<std::string> Lab::watched() {
  const std::lock_guard lock(slots_mutex_);
  if (!with_schedule_) with_schedule_ = scheduled();
  std::set<std::string> names(with_schedule_->begin(), with_schedule_->end());
  for (const auto& [name, held] : slots_) {
    if (held->watched) names.insert(name);
  }
  return {names.begin(), names.end()};
}

void Lab::tick() {
  for (const std::string& name : watched()) with_study(name, [](Study&) {});
}

std::vector<std::string> Lab::scheduled() {
  std::vector<std::string> names;
  for (const db::StudyRow& row : file_.studies()) {
    if (row.kind == "labeling" && row.state != db::State::kFinished && !Json::parse(row.spec)["schedule"].is_null()) {
      names.push_back(row.name);
    }
  }
  return names;
}

void Lab::release_cameras() {
  std::vector<Slot*> loaded;
  {
    const std::lock_guard lock(slots_mutex_);
    for (const auto& [name, held] : slots_) {
      if (!held->watched) loaded.push_back(held.get());
    }
  }
  for (Slot* held : loaded) {
    const std::lock_guard lock(held->mutex);
    if (auto* calibration = dynamic_cast<CalibrationStudy*>(held->study.get())) calibration->release_camera();
  }
}

Lab::Subscription Lab::listen(Listener listener) {
  const std::lock_guard lock(listeners_mutex_);
  const auto place = listeners_.insert(listeners_.end(), std::move(listener));
  return {this, [this, place](void*) {
            const std::lock_guard leaving(listeners_mutex_);
            listeners_.erase(place);
          }};
}

void Lab::publish(const std::function<Json()>& make_event) {
  const std::lock_guard lock(listeners_mutex_);
  if (listeners_.empty()) return;
  const Json event = make_event();
  for (const Listener& listener : listeners_) listener(event);
}

}  // namespace leadline
