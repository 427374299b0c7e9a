#pragma once

#include <QTimer>
#include <chrono>
#include <functional>

#include "ui/service/client.hpp"

namespace leadline::ui {

/// Keeps something on screen up to date. However fast events come, one call is out at a time, with a rest after it.
class Feed : public QObject {
 public:
  using Fetch = std::function<void(Then)>;
  using Show = std::function<void(const Json&)>;
  using Refused = std::function<void(const QString&)>;

  /// Without `refused`, a refusal goes to Client::on_refusal.
  Feed(Client& client, std::chrono::milliseconds rest, Fetch fetch, Show show, Refused refused = {});
  Feed(Client& client, std::chrono::milliseconds rest, const QString& path, Show show, Refused refused = {});

  /// Makes sure of a call that starts after this moment.
  void refresh();

 private:
  void fetch();

  Client& client_;
  Fetch fetch_;
  Show show_;
  Refused refused_;
  QTimer rest_;
  bool busy_ = false;
  bool stale_ = false;
};

}  // namespace leadline::ui
