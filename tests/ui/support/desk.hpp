#pragma once

#include <QApplication>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include <nlohmann/json.hpp>

#include "orchestrator/api/json.hpp"
#include "tests/support/process.hpp"
#include "ui/shell/station_window.hpp"

namespace leadline::test {

/// A real service on a new lab file, the real window before it, and a user's hands and eyes.
class Desk {
 public:
  Desk();
  ~Desk();
  Desk(const Desk&) = delete;
  Desk& operator=(const Desk&) = delete;

  void start_service();
  void kill_service();
  Address address() const;
  /// Calls the service as its owner, past the window. With a body it is a POST. Throws on a refusal.
  Json call(const QString& path, const Json& body = {});
  void wait_for_samples(const QString& study, int count);

  /// With `locate`, the window takes the service for a remote one.
  void open(const ui::Place& place = {}, ui::Locate locate = {});
  void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {});
  /// One press, and the repeats that a held key sends under X11, of which Qt marks only some.
  void hold(Qt::Key key);
  void type(const QString& text);
  void fill(const QString& field, const QString& text);
  /// Answers the file dialog that is open.
  void choose(const std::filesystem::path& file);

  /// All the text in view, dialogs and tables included.
  QString screen() const;
  /// These throw, saying what is on screen, if it has not happened within half a minute.
  void wait_until(const std::function<bool()>& condition);
  void wait_for(const QString& text);

  /// The widgets of one class that are in view.
  template <class Widget>
  std::vector<Widget*> all() const {
    std::vector<Widget*> found;
    for (QWidget* child : window->findChildren<QWidget*>()) {
      if (auto* widget = dynamic_cast<Widget*>(child); widget && widget->isVisible()) found.push_back(widget);
    }
    return found;
  }

  TempFolder folder;
  ui::Preferences preferences{.countdown_s = 0, .name = "labeler-1"};
  std::vector<ui::Sound> sounds;
  QStringList opened_files;
  std::unique_ptr<ui::StationWindow> window;

 private:
  QWindow* focused();

  std::chrono::steady_clock::time_point last_press_;
  std::optional<Process> service_;
  std::unique_ptr<QApplication> application_;
};

}  // namespace leadline::test
