#include "ui/forms/new_study.hpp"

#include <QDir>
#include <QRegularExpression>

namespace leadline::ui {

QString free_name(const QString& wanted, std::span<const api::StudySummary> studies) {
  QSet<QString> taken;
  for (const api::StudySummary& study : studies) taken << QString::fromStdString(study.name);
  const QRegularExpressionMatch closing = QRegularExpression("\\d{1,9}$").match(wanted);
  const QString stem = closing.hasMatch() ? wanted.left(closing.capturedStart()) : wanted + "-";
  QString name = wanted;
  for (int number = closing.hasMatch() ? closing.captured().toInt() : 1; taken.contains(name);) {
    name = stem + QString::number(++number).rightJustified(closing.capturedLength(), '0');
  }
  return name;
}

QString shared_folder() {
  const QDir programs(QCoreApplication::applicationDirPath());
  return QDir::cleanPath(programs.filePath(programs.exists("share/leadline") ? "share/leadline" : "../share/leadline"));
}

api::CalibrationSpec usual_calibration() {
  return {.range = {.min_mm = 300, .max_mm = 3000},
          .stop = {.max_samples = 24, .tolerance_mm = 5, .tolerance_percent = 0.5}};
}

api::CameraSpec simulated_camera(std::int64_t seed) {
  return {.source = "simulated", .type = "simulated time-of-flight", .curve = "tof", .seed = seed};
}

void start_calibration_demo(View& view, std::span<const api::StudySummary> studies) {
  const QString name = free_name("demo-camera-1", studies);
  api::CalibrationSpec spec = usual_calibration();
  spec.name = name.toStdString();
  spec.camera = simulated_camera(std::ssize(studies) + 1);
  view.client().command({}, api::CreateStudy{api::to_document(spec)},
                        {&view, [&view, name](const api::Status&) { view.station().go({Page::kCalibrating, name}); }});
}

void start_campaign_demo(View& view, std::span<const api::StudySummary> studies) {
  const QString name = free_name("demo-grasps-1", studies);
  const QDir folder(shared_folder() + "/examples/grasp-pictures");
  const api::LabelingSpec spec{.name = name.toStdString(),
                               .labels = {{"slips", "holds"}},
                               .pool = {.file = folder.filePath("pool.csv").toStdString()},
                               .stop = {.max_samples = 150}};
  const auto add_held_out = [&view, name, folder](const api::Status&) {
    QFile table(folder.filePath("held-out.csv"));
    table.open(QIODevice::ReadOnly);
    view.client().command(
        name, api::ImportItems{.table = {table.readAll().toStdString()}, .source = "held-out.csv", .held_out = true},
        {&view, [&view, name](const api::Imported&) { view.station().go({Page::kLabeling, name}); }});
  };
  view.client().command({}, api::CreateStudy{api::to_document(spec)}, {&view, add_held_out});
}

}  // namespace leadline::ui
