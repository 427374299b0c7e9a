#include "ui/shell/view.hpp"

#include <QFile>

#include "orchestrator/api/files.hpp"
#include "ui/widgets/background.hpp"
#include "ui/widgets/dialogs.hpp"

namespace leadline::ui {
namespace {

/// Returns what went wrong, if anything.
QString write_download(const QString& file, const QByteArray& bytes) {
  try {
    write_file(QFile::encodeName(file).toStdString(), {bytes.constData(), static_cast<std::size_t>(bytes.size())});
    return {};
  } catch (const std::exception& error) {
    return error.what();
  }
}

}  // namespace

QString url_part(const QString& text) { return QUrl::toPercentEncoding(text); }

QString View::path(const QString& call) const {
  return "studies/" + url_part(study_) + (call.isEmpty() ? "" : "/" + call);
}

Json View::signed_body(Json body) const {
  if (client().is_owner()) body["by"] = station_.preferences.name.toStdString();
  return body;
}

void View::save_file(const QString& call, const QString& name_ending, bool then_open) {
  choose_new_file(this, study_ + name_ending, [this, call, then_open](const QString& file) {
    // The client is the context, so that the file is written even if the user has moved on.
    const auto finish = [&station = station_, file, then_open](const QString& problem) {
      if (!problem.isEmpty()) return station.client.on_refusal(problem);
      if (then_open) station.desktop.open(file);
    };
    client().get(path(call),
                 {&client(), [&client = client(), file, finish](const Reply& reply) {
                    in_background(&client, [file, bytes = reply.bytes] { return write_download(file, bytes); }, finish);
                  }});
  });
}

}  // namespace leadline::ui
