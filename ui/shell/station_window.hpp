#pragma once

#include <memory>

#include "ui/shell/view.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/held_keys.hpp"

namespace leadline::ui {

struct StationOptions {
  Locate locate;
  QString lab_name;    ///< The lab file or URL, for the title.
  bool local = false;  ///< Whether the service sees this machine's files.
  Place start;
  Preferences preferences;
  Desktop desktop;
};

/// The frame around the view at hand: its title, the state of the connection, and the way out.
class StationWindow : public QWidget {
  Q_DECLARE_TR_FUNCTIONS(StationWindow)

 public:
  explicit StationWindow(StationOptions options);

  const Place& place() const { return place_; }

 protected:
  void closeEvent(QCloseEvent* event) override;

 private:
  QWidget* make_header();
  void go(const Place& place);
  void open_view();
  void show_link();
  void show_name();
  void take_leave(const api::ServiceInfo& service);
  void close_for_good();

  Preferences preferences_;
  Client client_;
  Station station_;
  Place place_;
  std::unique_ptr<View> view_;  // after what it refers to, so that it goes first
  bool closing_ = false;
  HeldKeyFilter held_keys_;

  KeyButton* back_ = nullptr;
  QLabel *title_ = label({}, "title"), *name_ = label({}, "muted");
  Notice *link_ = new Notice, *problem_ = new Notice;
  QBoxLayout* body_ = column({link_, problem_});
  QTimer problem_shown_, opening_, leaving_;
};

}  // namespace leadline::ui
