#include <QApplication>
#include <QCommandLineParser>
#include <QDateTime>
#include <QFile>
#include <QTranslator>
#include <iostream>

#include "orchestrator/api/version.hpp"
#include "orchestrator/present/summary/wording.hpp"
#include "ui/forms/new_study.hpp"
#include "ui/service/local_service.hpp"
#include "ui/shell/station_window.hpp"

namespace leadline::ui {
namespace {

void speak_to_this_user() {
  auto* translator = new QTranslator(qApp);
  if (translator->load(QLocale(), "leadline", "_", shared_folder() + "/translations")) {
    QCoreApplication::installTranslator(translator);
  }
  summary::Wording::translate = [](const char* text) {
    // lupdate files these strings under either spelling of the class.
    const QString translated = QCoreApplication::translate("leadline::summary::Wording", text);
    return (translated != text ? translated : QCoreApplication::translate("Wording", text)).toStdString();
  };
  summary::Wording::time = [](Time moment) {
    const QDateTime time = QDateTime::fromMSecsSinceEpoch(moment.time_since_epoch().count());
    return QLocale().toString(time, "ddd d MMM yyyy, HH:mm").toStdString();
  };
}

StationOptions read_command_line() {
  const QCommandLineOption db("db", QObject::tr("The lab file. A service is started if none holds it."), "FILE");
  const QCommandLineOption url("url", QObject::tr("A running service. The token is $LEADLINE_TOKEN, or is asked for."),
                               "URL");
  const QCommandLineOption study("study", QObject::tr("The study to open."), "NAME");
  QCommandLineParser parser;
  parser.setApplicationDescription(QObject::tr("Leadline's window, for calibrating cameras and labeling."));
  parser.addOptions({db, url, study});
  parser.addHelpOption();
  parser.addVersionOption();
  const auto refuse = [](const QString& message) { throw std::invalid_argument(message.toStdString()); };
  if (!parser.parse(QCoreApplication::arguments())) refuse(parser.errorText());
  parser.process(*qApp);
  if (!parser.positionalArguments().empty()) refuse(QObject::tr("Name a lab file with --db, or a study with --study."));
  if (parser.isSet(db) && parser.isSet(url)) refuse(QObject::tr("Give either --db or --url, not both."));

  StationOptions options{.local = !parser.isSet(url), .preferences = Preferences::load(), .desktop = system_desktop()};
  if (parser.isSet(study)) options.start = {Page::kStudy, parser.value(study)};
  if (options.local) {
    const std::filesystem::path file =
        parser.isSet(db) ? QFile::encodeName(parser.value(db)).toStdString() : default_lab_file().string();
    options.locate = LocalService(file);
    options.lab_name = qt(file.filename());
    return options;
  }
  const QUrl service = QUrl::fromUserInput(parser.value(url));
  if (service.scheme() != "http" && service.scheme() != "https")
    refuse(QObject::tr("--url takes a URL such as http://HOST:PORT."));
  options.lab_name = service.toString(QUrl::StripTrailingSlash);
  options.locate = [address = Address{options.lab_name.toStdString(), qgetenv("LEADLINE_TOKEN").toStdString()}] {
    return address;
  };
  return options;
}

}  // namespace
}  // namespace leadline::ui

int main(int argc, char** argv) try {
  // Qt aborts where there is no display, before --help could be shown.
  const bool no_display = (qgetenv("DISPLAY") + qgetenv("WAYLAND_DISPLAY") + qgetenv("QT_QPA_PLATFORM")).isEmpty();
  if (no_display) qputenv("QT_QPA_PLATFORM", "minimal");
  const QApplication application(argc, argv);
  QApplication::setDesktopFileName("leadline-station");
  QApplication::setApplicationDisplayName("Leadline");
  QApplication::setApplicationVersion(QString::fromUtf8(leadline::version()));
  leadline::ui::speak_to_this_user();
  leadline::ui::StationOptions options = leadline::ui::read_command_line();
  if (no_display) throw std::runtime_error("There is no display; use `leadline run` in a terminal.");
  leadline::ui::apply_theme(options.preferences.theme);
  leadline::ui::StationWindow window(std::move(options));
  window.showMaximized();
  return QApplication::exec();
} catch (const std::exception& error) {
  std::cerr << "leadline-station: " << error.what() << '\n';
  return dynamic_cast<const std::invalid_argument*>(&error) ? 2 : 3;
}
