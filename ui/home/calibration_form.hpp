#pragma once

#include <QComboBox>
#include <vector>

#include "ui/home/study_form.hpp"

namespace leadline::ui {

class CalibrationForm : public StudyForm {
  Q_DECLARE_TR_FUNCTIONS(CalibrationForm)

 public:
  /// Starts filled in as the study `like`, if one is named.
  CalibrationForm(const Station& station, const QString& like);

  QString title() const override { return tr("New calibration"); }

 private:
  /// A field for one number of the study, typed as a distance is.
  struct Measure {
    enum Kind { kDistance, kSize, kPercent };
    QString name;
    Json::json_pointer key;
    Kind kind;
    QLineEdit* field;
  };

  void create() override;
  QLayout* make_camera_fields();
  QLayout* make_goal_fields();
  QLineEdit* add_measure(QFormLayout* form, const QString& name, const char* key, Measure::Kind kind,
                         const QString& hint);
  void read_measure(const Measure& measure, Json& study) const;
  void show_study();
  void take_after(const QString& study);
  void find_cameras();
  void list_sources(const Json& attached);
  void show_source();
  Json chosen_camera() const;

  Json studies_;
  Json like_;  ///< The study that this one takes after. What the form does not show carries over from it.
  QString last_;
  std::vector<Json> sources_;  ///< The `camera` table for each entry of `source_`.
  std::vector<Measure> measures_;
  bool source_chosen_ = false;

  QFormLayout* camera_form_ = form_layout();
  QComboBox* source_ = new QComboBox;
  QLineEdit *type_ = text_field(tr("Type"), tr("Cameras of one type share what they learn")),
            *serial_ = text_field(tr("Serial number"), tr("Ties it to its earlier calibrations")),
            *path_ = text_field(tr("Path")), *depth_unit_ = nullptr;
  QLabel* found_ = wrapped_label(tr("Looking for cameras…"), "muted");
  QWidget* path_row_ = new QWidget;
  QSpinBox *budget_ = count_field(tr("No limit"), 10'000), *warm_up_ = count_field(tr("None"), 24 * 60);
  KeyButton* same_ = new KeyButton(tr("Same as the last one"), Qt::CTRL | Qt::Key_L, [this] { take_after(last_); });
};

}  // namespace leadline::ui
