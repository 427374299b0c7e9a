#include "ui/home/campaign_form.hpp"

#include <QFileInfo>
#include <QRegularExpression>

#include "orchestrator/api/files.hpp"
#include "orchestrator/api/limits.hpp"
#include "orchestrator/present/summary/wording.hpp"
#include "ui/widgets/background.hpp"
#include "ui/widgets/dialogs.hpp"

namespace leadline::ui {
namespace {

struct TableFile {
  QByteArray bytes;
  QString problem;
};

TableFile load_table(const QString& file) {
  try {
    return {QByteArray::fromStdString(read_file(QFile::encodeName(file).toStdString(), kMaxTableBytes))};
  } catch (const std::exception& error) {
    return {.problem = error.what()};
  }
}

}  // namespace

CampaignForm::CampaignForm(const Station& station) : StudyForm(station) {
  choose_ = new KeyButton(tr("Choose…"), Qt::CTRL | Qt::Key_O, [this] {
    choose_file(this, tr("Tables (*.csv *.tsv *.txt *.jsonl *.ndjson *.npy)"),
                [this](const QString& file) { read_table(file); });
  });
  classes_->setText(tr("fail, success"));
  QFormLayout* form = form_layout();
  form->addRow(tr("Table of items"), row({choose_, {chosen_, 1}}));
  form->addRow(tr("&Name"), name_);
  form->addRow(tr("&Classes"), classes_);
  form->addRow(tr("&Labels at most"), budget_);
  form->addRow(
      wrapped_label(tr("Put commas between the classes; keys 1 to 9 answer them in that order. In the table, id names "
                       "an item, image its picture, object its group, and label an answer already known."),
                    "muted"));
  columns_->setSelectionMode(TableView::NoSelection);
  columns_->setMinimumHeight(340);
  QBoxLayout* items = row({{card(column({label(tr("Items"), "heading"), form, Part()}, 14)), 4}, {columns_, 5}}, 12);
  lay_out(column({items, card(row({windows_}))}, 12), row({}), 1200);
  setFocusProxy(choose_);
}

void CampaignForm::read_table(const QString& file) {
  const auto refuse = [this](const QString& message) {
    chosen_->clear();
    show_problem(message);
  };
  file_.clear();
  columns_->show_table({});
  chosen_->setText(tr("Reading…"));
  in_background(
      this, [file] { return load_table(file); },
      [this, file, refuse](const TableFile& table) {
        if (!table.problem.isEmpty()) return refuse(table.problem);
        client().upload("columns?source=" + url_part(QFileInfo(file).fileName()), table.bytes,
                        {this,
                         [this, file, table](const Reply& reply) {
                           file_ = file;
                           table_ = table.bytes;
                           show_columns(reply.json);
                         },
                         refuse});
      });
}

void CampaignForm::show_columns(const Json& reply) {
  const std::map<std::string, QString> roles{
      {"id", tr("Item's name")}, {"label", tr("Known label")}, {"image", tr("Picture")},   {"object", tr("Group")},
      {"number", tr("Feature")}, {"category", tr("Feature")},  {"ignored", tr("Not used")}};
  summary::Table table{{{tr("Column").toStdString()}, {tr("Becomes").toStdString()}, {tr("Why").toStdString()}}};
  for (const Json& column : reply.at("columns")) {
    table.rows.push_back({column.at("name"), roles.at(column.at("role")).toStdString(), column.value("why", "")});
  }
  columns_->show_table(std::move(table));
  show_problem({});

  const QFileInfo file(file_);
  chosen_->setText(tr("%1, %2 items").arg(file.fileName(), qt(reply.at("rows").dump())));
  if (!name_->isModified())
    name_->setText(file.completeBaseName().replace(QRegularExpression("[^A-Za-z0-9._-]+"), "-"));
  QStringList known;
  for (const std::string name : summary::part(reply, "labels")) known << qt(name);
  if (known.size() > 1 && !classes_->isModified()) classes_->setText(known.join(", "));
  name_->setFocus(Qt::TabFocusReason);
}

void CampaignForm::create() {
  if (file_.isEmpty()) reject(choose_, tr("Choose a table of items."));
  Json study{{"kind", "labeling"}};
  Json& classes = study["labels"]["classes"];
  for (const QString& name : classes_->text().split(QRegularExpression("[,;]"))) {
    if (!name.trimmed().isEmpty()) classes.push_back(name.trimmed().toStdString());
  }
  if (classes.size() < 2) reject(classes_, tr("Name at least two classes, with commas between them."));
  if (budget_->value() > 0) study["stop"]["max_samples"] = budget_->value();
  if (const Json schedule = windows_->schedule(); !schedule.is_null()) study["schedule"] = schedule;
  if (!station().local) return submit(study, [this] { upload_table(); });
  // Named by its path, the table brings its pictures, and no study is left behind if it is refused.
  study["pool"]["file"] = file_.toStdString();
  submit(study, [this] { station().go({Page::kCampaign, name_->text()}); });
}

void CampaignForm::upload_table() {
  client().upload("studies/" + url_part(name_->text()) + "/items?source=" + url_part(QFileInfo(file_).fileName()),
                  table_,
                  {this, [this](const Reply&) { station().go({Page::kCampaign, name_->text()}); },
                   [this](const QString& message) { show_problem(message); }});
}

}  // namespace leadline::ui
