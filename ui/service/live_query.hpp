#pragma once

#include <QTimer>
#include <chrono>
#include <functional>

#include "ui/service/client.hpp"

namespace leadline::ui {

/// Keeps something on screen up to date. However fast events come, one call is out at a time, with a rest after it.
template <class Reply>
class LiveQuery : public QObject {
 public:
  using Fetch = std::function<void(Callback<Reply>)>;

  /// Without `refused`, a refusal goes to Client::on_refusal.
  LiveQuery(Client& client, std::chrono::milliseconds rest, Fetch fetch, std::function<void(const Reply&)> show,
            const OnRefusal& refused = {})
      : fetch_(std::move(fetch)),
        callback_{this,
                  [this, show = std::move(show)](const Reply& reply) {
                    rest_.start();
                    show(reply);
                  },
                  [this, &client, refused](const QString& message) {
                    rest_.start();
                    (refused ? refused : client.on_refusal)(message);
                  }} {
    rest_.setSingleShot(true);
    rest_.setInterval(rest);
    rest_.callOnTimeout(this, [this] {
      busy_ = false;
      if (stale_) refresh();
    });
  }

  /// Makes sure of a call that starts after this moment.
  void refresh() {
    stale_ = std::exchange(busy_, true);
    if (!stale_) fetch_(callback_);
  }

 private:
  Fetch fetch_;
  Callback<Reply> callback_;
  QTimer rest_;
  bool busy_ = false;
  bool stale_ = false;
};

}  // namespace leadline::ui
