#pragma once

#include "ui/home/study_form.hpp"
#include "ui/home/windows_editor.hpp"
#include "ui/widgets/table_view.hpp"

namespace leadline::ui {

class CampaignForm : public StudyForm {
  Q_DECLARE_TR_FUNCTIONS(CampaignForm)

 public:
  explicit CampaignForm(const Station& station);

  QString title() const override { return tr("New campaign"); }

 private:
  void create() override;
  void read_table(const QString& file);
  void show_columns(const Json& reply);
  void upload_table();

  QString file_;  ///< Empty until the service has read it.
  QByteArray table_;
  QLabel* chosen_ = wrapped_label(tr("CSV, JSON Lines or .npy"), "muted");
  QLineEdit* classes_ = text_field(tr("Classes"));
  QSpinBox* budget_ = count_field(tr("No limit"), 100'000'000);
  TableView* columns_ = new TableView(tr("Columns"), tr("Choose a table to see which of its columns are what."));
  WindowsEditor* windows_ = new WindowsEditor;
  KeyButton* choose_ = nullptr;
};

}  // namespace leadline::ui
