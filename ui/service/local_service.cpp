#include "ui/service/local_service.hpp"

#include <QFile>
#include <QProcess>
#include <stdexcept>

namespace leadline::ui {

Address LocalService::operator()() {
  if (const std::optional<Address> address = find_service(lab_file_)) return *address;
  if (next_start_.hasExpired()) start();
  // A service that cannot open the lab file says why as it exits.
  QFile log(log_file());
  const QByteArray said = log.open(QIODevice::ReadOnly) ? log.read(4096).trimmed() : QByteArray();
  throw std::runtime_error(
      (said.isEmpty() ? tr("Starting the service…") : QString(said.split('\n').last())).toStdString());
}

void LocalService::start() {
  std::filesystem::create_directories(lab_file_.parent_path());
  QProcess service;
  service.setProgram(QCoreApplication::applicationDirPath() + "/leadline");
  service.setArguments({"serve", "--db", QFile::decodeName(lab_file_.c_str()), "--port", "0", "--exit-when-idle"});
  service.setStandardInputFile(QProcess::nullDevice());
  service.setStandardOutputFile(QProcess::nullDevice());
  service.setStandardErrorFile(log_file());
  if (!service.startDetached()) {
    throw std::runtime_error(tr("%1 could not be started on %2: %3.")
                                 .arg(service.program(), lab_file_.c_str(), service.errorString())
                                 .toStdString());
  }
  next_start_.setRemainingTime(std::chrono::seconds(5));
}

QString LocalService::log_file() const { return QFile::decodeName(beside(lab_file_, ".log").c_str()); }

}  // namespace leadline::ui
