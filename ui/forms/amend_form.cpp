#include "ui/forms/amend_form.hpp"

#include "orchestrator/present/summary/study.hpp"
#include "ui/forms/calibration_goal.hpp"
#include "ui/forms/campaign_settings.hpp"
#include "ui/widgets/table_view.hpp"

namespace leadline::ui {

AmendForm::AmendForm(const Station& station, const QString& study) : Form(station, study, tr("Amend")) {
  query(api::GetDetails{}, {this, [this](const api::Details& details) {
                              std::visit([this](const auto& of) { show_study(of.status, of.amendments); }, details);
                            }});
}

void AmendForm::show_study(const api::Status& status, const std::vector<api::Amendment>& amendments) {
  QWidget* fields = std::visit([this](const auto& spec) { return fields_for(spec); }, api::parse_spec(status.study));
  untouched_ = api::to_full_document(read_fields_());
  reason_ = text_field(tr("Reason"), tr("The log and the report keep it with the change"));
  QBoxLayout* content = column({fields, row({label_for(reason_, tr("&Why")), {reason_, 1}})}, 12);
  if (!amendments.empty()) {
    auto* earlier = new TableView(tr("Earlier amendments"));
    earlier->setFocusPolicy(Qt::NoFocus);
    earlier->show_grid(summary::amendments_grid(amendments));
    content->addLayout(column({label(earlier->accessibleName(), "heading"), earlier}, 6));
  }
  lay_out(content, row({label(tr("Every sample so far is kept."), "muted")}), 1200);
  fields->setFocus(Qt::TabFocusReason);
}

QWidget* AmendForm::fields_for(const api::CalibrationSpec& spec) {
  auto* goal = new CalibrationGoal(station().preferences.unit);
  goal->show_spec(spec);
  read_fields_ = [goal, spec] { return goal->applied_to(spec); };
  return goal;
}

QWidget* AmendForm::fields_for(const api::LabelingSpec& spec) {
  auto* settings = new CampaignSettings;
  settings->show_spec(spec);
  read_fields_ = [settings, spec] { return settings->applied_to(spec); };
  return_to_ = Page::kCampaign;
  return settings;
}

void AmendForm::submit() {
  if (!read_fields_) return;
  const api::Document changes = api::difference(untouched_, api::to_full_document(read_fields_()));
  if (api::keys_of(changes).empty()) return show_problem(tr("Nothing has been changed."));
  show_waiting(tr("Amending the study…"));
  command(api::Amend{.changes = changes, .reason = reason_->text().trimmed().toStdString()},
          {this, [this](const api::Status&) { back(); }, [this](const QString& message) { show_problem(message); }});
}

}  // namespace leadline::ui
