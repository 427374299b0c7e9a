#include "ui/home/new_study.hpp"

#include <QDir>
#include <QRegularExpression>

namespace leadline::ui {

QString free_name(const QString& wanted, const Json& studies) {
  QSet<QString> taken;
  for (const Json& study : studies) taken << QString::fromStdString(study.at("name"));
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

Json simulated_camera(std::size_t seed) {
  return {{"source", "simulated"}, {"type", "simulated time-of-flight"}, {"curve", "tof"}, {"seed", seed}};
}

void start_calibration_demo(View& view, const Json& studies) {
  const QString name = free_name("demo-camera-1", studies);
  const Json study{{"name", name.toStdString()},
                   {"kind", "calibration"},
                   {"range", {{"min_mm", 300}, {"max_mm", 3000}}},
                   {"camera", simulated_camera(studies.size() + 1)},
                   {"stop", {{"tolerance_mm", 5}, {"tolerance_percent", 0.5}, {"max_samples", 24}}}};
  view.client().command("studies", study,
                        {&view, [&view, name](const Reply&) { view.station().go({Page::kCalibrating, name}); }});
}

void start_campaign_demo(View& view, const Json& studies) {
  const QString name = free_name("demo-grasps-1", studies);
  const QDir folder(shared_folder() + "/examples/grasp-pictures");
  const Json study{{"name", name.toStdString()},
                   {"kind", "labeling"},
                   {"labels", {{"classes", {"slips", "holds"}}}},
                   {"pool", {{"file", folder.filePath("pool.csv").toStdString()}}},
                   {"stop", {{"max_samples", 150}}}};
  const auto open = [&view, name](const Reply&) { view.station().go({Page::kLabeling, name}); };
  view.client().command("studies", study, {&view, [&view, name, folder, open](const Reply&) {
                                             QFile held_out(folder.filePath("held-out.csv"));
                                             held_out.open(QIODevice::ReadOnly);
                                             view.client().upload(
                                                 "studies/" + name + "/items?held_out=true&source=held-out.csv",
                                                 held_out.readAll(), {&view, open});
                                           }});
}

}  // namespace leadline::ui
