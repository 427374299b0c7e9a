#include "orchestrator/lab/routes.hpp"

#include <array>

#include <fmt/core.h>

#include "orchestrator/studies/calibration/calibration_study.hpp"
#include "orchestrator/studies/capture/camera_json.hpp"
#include "orchestrator/lab/lab.hpp"
#include "orchestrator/studies/labeling/labeling_study.hpp"

namespace leadline {
namespace {

Reply as_reply(Json json) { return {.json = std::move(json)}; }
Reply as_reply(Reply reply) { return reply; }

/// Runs `work` on the errand's study, which must be a `Kind`.
template <class Kind = Study>
Reply on_study(const Errand& errand, const auto& work) {
  Reply reply;
  errand.lab.with_study(errand.study, [&](Study& study) {
    auto* of_kind = dynamic_cast<Kind*>(&study);
    if (of_kind == nullptr) {
      const std::string& path = errand.call.path;
      throw std::invalid_argument(fmt::format("`{}` does not apply to {}, which is a {} study.",
                                              path.substr(path.rfind('/') + 1), errand.study, study.row().kind));
    }
    if constexpr (std::is_void_v<decltype(work(*of_kind))>) {
      work(*of_kind);
    } else {
      reply = as_reply(work(*of_kind));
    }
  });
  return reply;
}

template <class Kind, auto kOperation>
Reply operation(const Errand& errand) {
  return on_study<Kind>(errand, [&](Kind& study) { return (study.*kOperation)(errand.call); });
}

template <db::Kind kChange>
Reply change_state(const Errand& errand) {
  return on_study(errand, [&](Study& study) { return study.change_state(kChange, errand.call); });
}

Reply status(const Errand& errand) {
  return on_study(errand, [&](Study& study) { return study.status(errand.call.caller); });
}

Reply export_file(const Errand& errand) {
  const std::string format =
      Fields(errand.call.arguments, "", {"format"})
          .choice("format", {"samples", "correction", "lookup", "model", "predictions"}, "samples");
  return on_study(errand, [&](Study& study) { return study.export_file(format); });
}

/// The camera is read with the study unlocked, so that a slow one holds up nothing else.
Reply capture(const Errand& errand) {
  std::function<Capture()> read_camera;
  Reply retried = on_study<CalibrationStudy>(
      errand, [&](CalibrationStudy& study) { return study.begin_capture(errand.call, read_camera); });
  if (!read_camera) return retried;
  Capture captured;
  try {
    captured = read_camera();
  } catch (const sensors::CameraUnavailable& trouble) {
    on_study<CalibrationStudy>(errand, [&](CalibrationStudy& study) { study.lose_camera(trouble.what()); });
    throw;
  }
  return on_study<CalibrationStudy>(errand,
                                    [&](CalibrationStudy& study) { return study.end_capture(errand.call, captured); });
}

Reply preview(const Errand& errand) {
  std::function<Json()> look;
  on_study<CalibrationStudy>(errand, [&](CalibrationStudy& study) { look = study.begin_preview(); });
  return {look()};
}

Reply back_up(const Errand& errand) {
  const std::string path = Fields(errand.call.arguments, "", {"path"}).text("path");
  errand.lab.file().back_up(path);
  return {{{"path", path}}};
}

using enum Access;
using enum Traffic;

constexpr auto kRoutes = std::to_array<Route>({
    {"GET", "studies", kAnyToken, [](const Errand& e) { return as_reply(e.lab.list_studies()); }},
    {"POST", "studies", kOwner, [](const Errand& e) { return as_reply(e.lab.create_study(e.call.arguments)); }},
    {"POST", "columns", kOwner, [](const Errand& e) { return as_reply(preview_columns(e.call)); }, kTable},
    {"GET", "cameras", kOwner, [](const Errand&) { return as_reply(list_cameras()); }},
    {"GET", "tokens", kOwner, [](const Errand& e) { return as_reply(e.lab.tokens().list()); }},
    {"POST", "tokens", kOwner,
     [](const Errand& e) { return as_reply(e.lab.tokens().issue(e.call.arguments, e.lab.now())); }},
    {"POST", "revoke", kOwner,
     [](const Errand& e) { return as_reply(e.lab.tokens().revoke(e.call.arguments, e.lab.now())); }},
    {"POST", "backup", kOwner, back_up},

    {"GET", "studies/{name}", kAnyToken, status},
    {"POST", "studies/{name}/ask", kAnyToken, operation<Study, &Study::ask>},
    {"POST", "studies/{name}/tell", kAnyToken, operation<Study, &Study::tell>},
    {"POST", "studies/{name}/undo", kAnyToken, operation<Study, &Study::undo>},
    {"POST", "studies/{name}/renew", kAnyToken, operation<Study, &Study::renew>},
    {"POST", "studies/{name}/release", kAnyToken, operation<Study, &Study::release>},
    {"POST", "studies/{name}/predict", kAnyToken, operation<Study, &Study::predict>},
    {"POST", "studies/{name}/withdraw", kOwner, operation<Study, &Study::withdraw>},
    {"POST", "studies/{name}/pause", kOwner, change_state<db::Kind::kPaused>},
    {"POST", "studies/{name}/resume", kOwner, change_state<db::Kind::kResumed>},
    {"POST", "studies/{name}/finish", kOwner, change_state<db::Kind::kFinished>},
    {"GET", "studies/{name}/samples", kOwner, operation<Study, &Study::samples>},
    {"GET", "studies/{name}/replay", kOwner, [](const Errand& e) { return as_reply(e.lab.replay(e.study)); }},
    {"GET", "studies/{name}/details", kOwner,
     [](const Errand& e) { return on_study(e, std::mem_fn(&Study::details)); }},
    {"GET", "studies/{name}/report", kOwner, [](const Errand& e) { return on_study(e, std::mem_fn(&Study::report)); }},
    {"GET", "studies/{name}/export", kOwner, export_file},

    {"POST", "studies/{name}/capture", kAnyToken, capture, kCamera},
    {"GET", "studies/{name}/preview", kAnyToken, preview, kCamera},
    {"GET", "studies/{name}/frame", kOwner, operation<CalibrationStudy, &CalibrationStudy::frame>},
    {"POST", "studies/{name}/import", kOwner, operation<CalibrationStudy, &CalibrationStudy::import_table>, kTable},

    {"POST", "studies/{name}/items", kOwner, operation<LabelingStudy, &LabelingStudy::import_items>, kTable},
    {"POST", "studies/{name}/queue", kAnyToken, operation<LabelingStudy, &LabelingStudy::queue>},
    {"GET", "studies/{name}/picture", kAnyToken, operation<LabelingStudy, &LabelingStudy::picture>},
    {"POST", "studies/{name}/map", kOwner, operation<LabelingStudy, &LabelingStudy::map>},
    {"POST", "studies/{name}/robot", kOwner, operation<LabelingStudy, &LabelingStudy::order_robot>},
});

}  // namespace

std::span<const Route> routes() { return kRoutes; }

Destination find_route(std::string_view method, std::string_view path, const Caller& caller) {
  constexpr std::string_view kStudies = "studies/";
  Destination destination;
  std::string pattern(path);
  if (path.starts_with(kStudies)) {
    destination.study = path.substr(kStudies.size(), path.find('/', kStudies.size()) - kStudies.size());
    pattern.replace(kStudies.size(), destination.study.size(), "{name}");
  }
  const Route* other_method = nullptr;
  for (const Route& route : kRoutes) {
    if (route.path == pattern) (route.method == method ? destination.route : other_method) = &route;
  }
  if (destination.route == nullptr) {
    if (other_method == nullptr) throw not_found(fmt::format("There is no call {:.200}.", path));
    throw Refusal(405, "method_not_allowed", fmt::format("Use {} for {}.", other_method->method, path));
  }
  if (destination.route->access == kOwner && caller.role != Role::kOwner) {
    throw forbidden(fmt::format("{} {} needs the owner's token.", method, path));
  }
  return destination;
}

}  // namespace leadline
