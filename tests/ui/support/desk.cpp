#include "tests/ui/support/desk.hpp"

#include <QFileDialog>
#include <QNetworkProxy>
#include <QNetworkReply>
#include <QTableView>
#include <QTest>
#include <stdexcept>
#include <thread>

#include "ui/calibration/gauge.hpp"

namespace leadline::test {

Desk::Desk() {
  static int argc = 1;
  static char name[] = "ui_tests";
  static char* argv[] = {name, nullptr};
  qputenv("QT_QPA_PLATFORM", "offscreen");
  qputenv("QT_LOGGING_RULES", "default.warning=false");  // the platform's notes of what it cannot do
  qputenv("XDG_CONFIG_HOME", folder.path().c_str());
  QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
  application_ = std::make_unique<QApplication>(argc, argv);
  ui::apply_theme(ui::Theme::kLight);
  start_service();
}

Desk::~Desk() { window.reset(); }

void Desk::start_service() {
  service_.emplace(leadline({"serve", "--db", folder / "lab.db", "--port", "0"}));
  wait_until([this] { return find_service(folder / "lab.db").has_value(); });
}

void Desk::kill_service() { service_.reset(); }

Address Desk::address() const {
  const std::optional<Address> found = find_service(folder / "lab.db");
  if (!found) throw std::runtime_error("No service holds the lab file.");
  return *found;
}

Json Desk::call(const QString& path, const Json& body) {
  QNetworkAccessManager network;
  network.setProxy(QNetworkProxy::NoProxy);
  QNetworkRequest request(ui::qt(address().url) + "/v1/" + path);
  request.setRawHeader("Authorization", QByteArray::fromStdString("Bearer " + address().token));
  request.setHeader(QNetworkRequest::ContentTypeHeader, "application/json");
  QNetworkReply* reply =
      body.is_null() ? network.get(request) : network.post(request, QByteArray::fromStdString(body.dump()));
  wait_until([reply] { return reply->isFinished(); });
  const std::string bytes = reply->readAll().toStdString();
  if (reply->error() != QNetworkReply::NoError) throw std::runtime_error(path.toStdString() + ": " + bytes);
  return Json::parse(bytes);
}

void Desk::wait_for_samples(const QString& study, int count) {
  wait_until([&] { return call("studies/" + study)["samples"] == count; });
}

void Desk::open(const ui::Place& place, ui::Locate locate) {
  const bool local = !locate;
  window = std::make_unique<ui::StationWindow>(
      ui::StationOptions{.locate = local ? [this] { return address(); } : std::move(locate),
                         .local = local,
                         .start = place,
                         .preferences = preferences,
                         .desktop = {[this](ui::Sound sound) { sounds.push_back(sound); },
                                     [this](const QString& file) { opened_files << file; }}});
  window->show();
}

/// Does a window manager's part: the keyboard goes to the dialog, if one is open.
QWindow* Desk::focused() {
  QWidget* top = QApplication::activeModalWidget() ? QApplication::activeModalWidget() : window.get();
  top->activateWindow();
  wait_until([top] { return QApplication::activeWindow() == top; });
  return top->windowHandle();
}

void Desk::press(Qt::Key key, Qt::KeyboardModifiers modifiers) {
  // No hand is quicker than this, and the window would take it for a held key.
  std::this_thread::sleep_until(last_press_ + std::chrono::milliseconds(2));
  QTest::keyClick(focused(), key, modifiers);
  last_press_ = std::chrono::steady_clock::now();
}

void Desk::hold(Qt::Key key) {
  QWindow* target = focused();
  const auto send = [&](QEvent::Type type, ulong at_ms, bool marked) {
    QKeyEvent event(type, key, {}, QString(QTest::keyToAscii(key)), marked);
    event.setTimestamp(at_ms);
    if (type == QEvent::KeyPress && qt_sendShortcutOverrideEvent(target, at_ms, key, {}, event.text(), marked)) return;
    QCoreApplication::sendEvent(target, &event);
  };
  constexpr ulong kStartMs = 1'000'000'000, kRepeatMs = 40;  // later than any time stamp of the test's own
  send(QEvent::KeyPress, kStartMs, false);
  for (ulong repeat = 1; repeat < 8; ++repeat) {
    QTest::qWait(kRepeatMs);
    for (const auto type : {QEvent::KeyRelease, QEvent::KeyPress})
      send(type, kStartMs + repeat * kRepeatMs, repeat % 3 == 0);
  }
  QTest::keyRelease(target, key);
  last_press_ = std::chrono::steady_clock::now();
}

void Desk::type(const QString& text) {
  for (const QChar c : text) QTest::keyClick(focused(), c.toLatin1());
}

void Desk::fill(const QString& field, const QString& text) {
  for (QLineEdit* candidate : all<QLineEdit>()) {
    if (candidate->accessibleName() != field) continue;
    candidate->setFocus();
    candidate->clear();
    return type(text);
  }
  throw std::runtime_error("No field is called " + field.toStdString());
}

void Desk::choose(const std::filesystem::path& file) {
  wait_until([this] { return !all<QFileDialog>().empty(); });
  all<QFileDialog>().front()->findChild<QLineEdit*>("fileNameEdit")->setText(file.c_str());
  press(Qt::Key_Return);
}

QString Desk::screen() const {
  if (!window) return {};
  QStringList lines;
  for (const QLabel* label : all<QLabel>()) lines << label->text();
  for (const ui::Readout* sign : all<ui::Readout>()) lines << sign->text();
  for (const QLineEdit* field : all<QLineEdit>()) lines << field->displayText();
  for (const QPushButton* button : all<QPushButton>()) lines << button->text();
  for (const QTableView* table : all<QTableView>()) {
    for (int row = 0; row < table->model()->rowCount(); ++row) {
      QStringList cells;
      for (int column = 0; column < table->model()->columnCount(); ++column)
        cells << table->model()->index(row, column).data().toString();
      lines << cells.join(" | ");
    }
  }
  return lines.join('\n');
}

void Desk::wait_until(const std::function<bool()>& condition) {
  for (const QDeadlineTimer deadline(std::chrono::seconds(30)); !condition();) {
    if (deadline.hasExpired()) throw std::runtime_error("Waited in vain. On screen:\n" + screen().toStdString());
    QEventLoop loop;
    QTimer::singleShot(1, Qt::PreciseTimer, &loop, &QEventLoop::quit);
    loop.exec();
  }
}

void Desk::wait_for(const QString& text) {
  try {
    wait_until([&] { return screen().contains(text); });
  } catch (const std::runtime_error& error) {
    throw std::runtime_error("\"" + text.toStdString() + "\": " + error.what());
  }
}

}  // namespace leadline::test
