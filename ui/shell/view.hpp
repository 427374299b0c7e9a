#pragma once

#include <QWidget>
#include <functional>

#include "ui/service/client.hpp"
#include "ui/shell/desktop.hpp"
#include "ui/shell/preferences.hpp"

namespace leadline::ui {

/// kStudy leads on to the page where that study's work is done.
enum class Page { kHome, kStudy, kNewCalibration, kCalibrating, kResult, kNewCampaign, kLabeling, kCampaign };

struct Place {
  Page page = Page::kHome;
  QString study;  ///< For kNewCalibration, the study to take after, if any.
};

/// What every view works with.
struct Station {
  Client& client;
  const Preferences& preferences;
  bool local = false;  ///< Whether the service sees this machine's files.
  Desktop desktop;
  std::function<void(const Place&)> go;
};

/// One page of the window. It holds nothing that the service does not, so it can be dropped at any moment.
class View : public QWidget {
 public:
  View(const Station& station, QString study) : station_(station), study_(std::move(study)) {}

  virtual QString title() const { return study_; }
  /// Called when the view opens, after a lost connection, and when its study changes (any study, if it has none).
  virtual void refresh() {}
  /// Called on Escape.
  virtual void back() { station_.go({}); }

  const QString& study() const { return study_; }
  const Station& station() const { return station_; }
  Client& client() const { return station_.client; }

  /// The path of one of the study's calls, or of its status.
  QString path(const QString& call = {}) const;
  /// `body`, naming who acts.
  Json signed_body(Json body = Json::object()) const;

  /// Asks where to put what `call` gives, and writes it there.
  void save_file(const QString& call, const QString& name_ending, bool then_open = false);

 private:
  const Station& station_;
  QString study_;
};

/// Text as one part of a URL.
QString url_part(const QString& text);

}  // namespace leadline::ui
