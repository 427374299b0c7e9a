#include "ui/calibration/progress_panel.hpp"

#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "orchestrator/present/summary/calibration.hpp"
#include "orchestrator/present/summary/wording.hpp"

namespace leadline::ui {

ProgressPanel::ProgressPanel() {
  setLayout(column({figures_, warnings_, {card(column({{curve_, 5}, {scores_, 2}}, 4)), 1}}));
}

void ProgressPanel::show_details(const Json& details, const LengthUnit& unit, bool corrected) {
  const auto about = [&](const char* key, double per) {
    return details.contains(key) ? fmt::format("≈ {}", std::ceil(details[key].get<double>() / per)) : summary::kUnknown;
  };
  figures_->show_facts(
      {{tr("Placements").toStdString(), summary::progress_text(details)},
       {tr("Still to do").toStdString(), about("remaining", 1)},
       {tr("Minutes left").toStdString(), about("remaining_s", 60)},
       {tr("Error left (RMS)").toStdString(),
        details.at("samples") == 0 ? summary::kUnknown : summary::size_text(details, "rms_after_mm")}});
  warnings_->say(qt(fmt::to_string(fmt::join(summary::calibration_warnings(details), " "))), summary::Tone::kNeutral);
  if (!details.contains("curve")) return;
  curve_->show_chart(corrected ? summary::corrected_chart(details, unit) : summary::curve_chart(details, unit));
  scores_->show_chart(summary::score_chart(details, unit));
}

}  // namespace leadline::ui
