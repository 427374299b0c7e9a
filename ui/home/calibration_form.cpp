#include "ui/home/calibration_form.hpp"

#include "orchestrator/present/summary/wording.hpp"
#include "ui/home/new_study.hpp"
#include "ui/widgets/dialogs.hpp"

namespace leadline::ui {

using summary::part;

CalibrationForm::CalibrationForm(const Station& station, const QString& like)
    : StudyForm(station),
      like_{{"kind", "calibration"},
            {"range", {{"min_mm", 300}, {"max_mm", 3000}}},
            {"stop", {{"tolerance_mm", 5}, {"tolerance_percent", 0.5}, {"max_samples", 24}}}} {
  const auto section = [](const QString& name, QLayout* fields) {
    return card(column({label(name, "heading"), fields, Part()}, 14));
  };
  QFrame* camera = section(tr("Camera"), make_camera_fields());
  QFrame* goal = section(tr("Goal"), make_goal_fields());
  lay_out(row({{camera, 1}, {goal, 1}}, 12),
          row({same_, new KeyButton(tr("Look for cameras again"), Qt::Key_F5, [this] { find_cameras(); })}), 1100);
  setFocusProxy(name_);
  same_->setEnabled(false);
  list_sources({});
  show_study();
  find_cameras();
  client().get("studies", {this, [this, like](const Reply& reply) {
                             studies_ = reply.json.at("studies");
                             std::string newest;
                             for (const Json& study : studies_) {
                               if (study.at("kind") != "calibration" || study.at("created_at") < newest) continue;
                               newest = study["created_at"];
                               last_ = qt(study.at("name"));
                             }
                             same_->setEnabled(!last_.isEmpty());
                             if (!like.isEmpty()) return take_after(like);
                             if (name_->isModified()) return;
                             name_->setText(free_name("camera-01", studies_));
                             name_->selectAll();
                           }});
}

QLayout* CalibrationForm::make_camera_fields() {
  auto* browse = new KeyButton(tr("Choose…"), {}, [this] {
    const auto take = [this](const QString& path) { path_->setText(path); };
    chosen_camera().at("source") == "folder" ? choose_folder(this, take)
                                             : choose_file(this, tr("Tables (*.csv *.tsv *.txt)"), take);
  });
  browse->setEnabled(station().local);
  path_row_->setLayout(row({{path_, 1}, browse}, 6));
  path_row_->setFocusProxy(path_);
  camera_form_->addRow(tr("&Name"), name_);
  camera_form_->addRow(tr("&Readings from"), source_);

  camera_form_->addRow(tr("&Where"), path_row_);
  depth_unit_ = add_measure(camera_form_, tr("&Depth unit"), "/camera/unit_mm", Measure::kSize,
                            tr("What one count stands for, such as 1 mm"));
  camera_form_->addRow(tr("T&ype"), type_);
  camera_form_->addRow(tr("&Serial number"), serial_);
  add_measure(camera_form_, tr("&Origin offset"), "/camera/origin_offset_mm", Measure::kSize,
              tr("Depth origin behind the tape's end"));
  warm_up_->setSuffix(tr(" min"));
  camera_form_->addRow(tr("Warm-&up"), warm_up_);
  camera_form_->addRow(found_);
  connect(source_, &QComboBox::activated, this, [this] {
    source_chosen_ = true;
    show_source();
  });
  return camera_form_;
}

QLayout* CalibrationForm::make_goal_fields() {
  QFormLayout* form = form_layout();
  add_measure(form, tr("Used &from"), "/range/min_mm", Measure::kDistance, tr("The nearest distance"));
  add_measure(form, tr("Up &to"), "/range/max_mm", Measure::kDistance, tr("The farthest distance"));
  add_measure(form, tr("To&lerance"), "/stop/tolerance_mm", Measure::kSize, tr("None"));
  add_measure(form, tr("Or, of the d&istance"), "/stop/tolerance_percent", Measure::kPercent, tr("None"));
  form->addRow(tr("&Placements at most"), budget_);
  form->addRow(
      wrapped_label(tr("The tolerance bounds the systematic error left after correction, and the wider of the two "
                       "holds. The calibration ends as soon as it is met, with a verdict."),
                    "muted"));
  return form;
}

QLineEdit* CalibrationForm::add_measure(QFormLayout* form, const QString& name, const char* key, Measure::Kind kind,
                                        const QString& hint) {
  const QString plain = QString(name).remove('&');
  measures_.push_back({plain, Json::json_pointer(key), kind, text_field(plain, hint)});
  form->addRow(name, measures_.back().field);
  return measures_.back().field;
}

void CalibrationForm::show_study() {
  for (const Measure& measure : measures_) {
    measure.field->clear();
    if (!like_.contains(measure.key)) continue;
    const double value = like_[measure.key];
    measure.field->setText(measure.kind == Measure::kDistance
                               ? qt(format_distance(value, station().preferences.unit))
                               : QString::number(value) + (measure.kind == Measure::kSize ? " mm" : " %"));
  }
  budget_->setValue(like_.value(Json::json_pointer("/stop/max_samples"), 0));
  warm_up_->setValue(qCeil(like_.value(Json::json_pointer("/camera/warm_up_s"), 0.0) / 60));
}

void CalibrationForm::take_after(const QString& study) {
  client().get("studies/" + url_part(study), {this, [this, study](const Reply& reply) {
                                                like_ = reply.json.at("study");
                                                if (!like_.contains("camera")) like_["camera"] = Json::object();
                                                name_->setText(free_name(study, studies_));
                                                type_->setText(qt(reply.json.value("camera_type", "")));
                                                path_->setText(qt(like_["camera"].value("path", "")));
                                                serial_->clear();
                                                like_["camera"]["source"] = reply.json.at("source");
                                                source_chosen_ = false;
                                                show_study();
                                                list_sources({});
                                                find_cameras();
                                              }});
}

void CalibrationForm::find_cameras() {
  client().get("cameras", {this, [this](const Reply& reply) {
                             list_sources(reply.json.at("cameras"));
                             QStringList notes{tr("No attached camera was found.")};
                             for (const std::string note : part(reply.json, "notes")) notes << qt(note);
                             found_->setText(notes.join(' '));
                             camera_form_->setRowVisible(found_, reply.json["cameras"].empty());
                           }});
}

void CalibrationForm::list_sources(const Json& attached) {
  const Json before = source_chosen_ ? chosen_camera() : Json();
  source_->clear();
  sources_.clear();
  const auto add = [this](const QString& text, const Json& camera) {
    source_->addItem(text);
    sources_.push_back(camera);
  };
  for (const Json& camera : attached) {
    add(qt(camera.value("type", "") + "  " + camera.value("serial", camera.value("path", ""))), camera);
  }
  add(tr("Typing them in by hand"), {{"source", "manual"}});
  add(tr("Depth images saved to a folder"), {{"source", "folder"}});
  add(tr("A table of recorded readings"), {{"source", "table"}});
  add(tr("A simulated camera"), {{"source", "simulated"}});

  const Json& liked = part(part(like_, "camera"), "source");
  auto wanted = std::ranges::find_if(
      sources_, [&](const Json& camera) { return source_chosen_ ? camera == before : camera.at("source") == liked; });
  if (wanted == sources_.end() && !liked.is_null()) {
    add(tr("A %1 camera, not attached now").arg(qt(liked)), {{"source", liked}});
    wanted = sources_.end() - 1;
  }
  source_->setCurrentIndex(wanted == sources_.end() ? 0 : wanted - sources_.begin());
  show_source();
}

Json CalibrationForm::chosen_camera() const { return sources_.at(source_->currentIndex()); }

void CalibrationForm::show_source() {
  const Json camera = chosen_camera();
  const Json& source = camera.at("source");
  camera_form_->setRowVisible(path_row_, source == "folder" || source == "table");
  camera_form_->setRowVisible(depth_unit_, source == "folder" || source == "v4l2");
  if (camera.contains("type")) type_->setText(qt(camera["type"]));
  if (camera.contains("serial") || serial_->isReadOnly()) serial_->setText(qt(camera.value("serial", "")));
  serial_->setReadOnly(camera.contains("serial"));
}

void CalibrationForm::read_measure(const Measure& measure, Json& study) const {
  QString text = measure.field->isHidden() ? "" : measure.field->text().simplified();
  if (measure.kind == Measure::kPercent) text.remove('%');
  const bool negative = text.startsWith('-'), zero = text.section(' ', 0, 0) == "0";
  if (text.isEmpty() && measure.kind != Measure::kDistance) {
    if (study.contains(measure.key)) study[measure.key.parent_pointer()].erase(measure.key.back());
    return;
  }
  try {
    const LengthUnit& unit = measure.kind == Measure::kDistance ? station().preferences.unit : kMillimetres;
    study[measure.key] = zero ? 0 : (negative ? -1 : 1) * parse_distance(text.mid(negative).toStdString(), unit);
  } catch (const std::invalid_argument& error) {
    reject(measure.field, measure.name + ": " +
                              (measure.kind == Measure::kPercent ? tr("type a share such as 0.5 %.") : error.what()));
  }
}

void CalibrationForm::create() {
  Json study = like_;
  const Json chosen = chosen_camera();
  if (chosen["source"] != part(part(study, "camera"), "source")) study["camera"] = Json::object();
  if (chosen["source"] == "simulated") {
    if (study["camera"].empty()) study["camera"] = simulated_camera(0);
    study["camera"]["seed"] = studies_.size() + 1;
  }
  for (const Measure& measure : measures_) read_measure(measure, study);
  if (!path_row_->isHidden() && path_->text().isEmpty()) reject(path_, tr("Choose where the readings lie."));

  Json& camera = study["camera"];
  const auto put = [&](const char* key, const QString& text) {
    camera.erase(key);
    if (!text.isEmpty()) camera[key] = text.toStdString();
  };
  put("source", qt(chosen["source"]));
  put("type", type_->text().trimmed());
  put("serial", serial_->text().trimmed());
  put("path", path_row_->isHidden() ? qt(chosen.value("path", "")) : path_->text());
  camera["warm_up_s"] = 60 * warm_up_->value();
  if (study.contains("stop")) study["stop"].erase("max_samples");
  if (budget_->value() > 0) study["stop"]["max_samples"] = budget_->value();
  submit(study, [this] { station().go({Page::kCalibrating, name_->text()}); });
}

}  // namespace leadline::ui
