#include "ui/widgets/dialogs.hpp"

#include <QDialog>
#include <QFileDialog>

#include "ui/widgets/controls.hpp"

namespace leadline::ui {
namespace {

void open_dialog(QWidget* parent, const QString& question, QWidget* body, const std::vector<Choice>& choices,
                 std::size_t on_escape) {
  auto* dialog = new QDialog(parent);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setMinimumWidth(520);
  QBoxLayout* buttons = row({Part()});
  dialog->setLayout(column({wrapped_label(question, "heading"), body, buttons}, 14));
  dialog->layout()->setContentsMargins(22, 20, 22, 18);
  // The dialog's result is 0 for Escape, else the number of the choice.
  for (int number = 1; const Choice& choice : choices) {
    auto* button =
        new KeyButton(choice.text, {}, [dialog, number] { dialog->done(number); }, number == 1 ? "primary" : "");
    button->setMinimumWidth(button->sizeHint().width());
    buttons->addWidget(button);
    button->setDefault(number++ == 1);
  }
  QObject::connect(dialog, &QDialog::finished, parent, [choices, on_escape](int number) {
    const Choice& choice = choices.at(number == 0 ? on_escape : number - 1);
    if (choice.action) choice.action();
  });
  dialog->open();
}

QFileDialog* file_dialog(QWidget* parent, QFileDialog::FileMode mode, const OnText& then) {
  auto* dialog = new QFileDialog(parent);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setFileMode(mode);
  QObject::connect(dialog, &QFileDialog::fileSelected, parent, then);
  return dialog;
}

}  // namespace

void offer(QWidget* parent, const QString& question, const QString& detail, const std::vector<Choice>& choices,
           std::optional<std::size_t> on_escape) {
  open_dialog(parent, question, wrapped_label(detail), choices, on_escape.value_or(choices.size() - 1));
}

void ask_text(QWidget* parent, const QString& question, const QString& initial, const OnText& then,
              QLineEdit::EchoMode echo) {
  QLineEdit* field = text_field(question);
  field->setText(initial);
  field->setEchoMode(echo);
  open_dialog(parent, question, field,
              {{QObject::tr("OK"), [field, then] { then(field->text().trimmed()); }}, {QObject::tr("Cancel")}}, 1);
  field->setFocus();
  field->selectAll();
}

void choose_file(QWidget* parent, const QString& filter, const OnText& then) {
  QFileDialog* dialog = file_dialog(parent, QFileDialog::ExistingFile, then);
  dialog->setNameFilters({filter, QObject::tr("All files (*)")});
  dialog->open();
}

void choose_folder(QWidget* parent, const OnText& then) { file_dialog(parent, QFileDialog::Directory, then)->open(); }

void choose_new_file(QWidget* parent, const QString& suggested_name, const OnText& then) {
  QFileDialog* dialog = file_dialog(parent, QFileDialog::AnyFile, then);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setDefaultSuffix(QFileInfo(suggested_name).suffix());
  dialog->selectFile(suggested_name);
  dialog->open();
}

}  // namespace leadline::ui
