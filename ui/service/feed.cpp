#include "ui/service/feed.hpp"

namespace leadline::ui {

Feed::Feed(Client& client, std::chrono::milliseconds rest, Fetch fetch, Show show, Refused refused)
    : client_(client), fetch_(std::move(fetch)), show_(std::move(show)), refused_(std::move(refused)) {
  rest_.setSingleShot(true);
  rest_.setInterval(rest);
  rest_.callOnTimeout(this, [this] {
    busy_ = false;
    if (stale_) this->fetch();
  });
}

Feed::Feed(Client& client, std::chrono::milliseconds rest, const QString& path, Show show, Refused refused)
    : Feed(
          client, rest, [&client, path](Then then) { client.get(path, std::move(then)); }, std::move(show),
          std::move(refused)) {}

void Feed::refresh() {
  stale_ = true;
  if (!busy_) fetch();
}

void Feed::fetch() {
  busy_ = true;
  stale_ = false;
  fetch_({this,
          [this](const Reply& reply) {
            rest_.start();
            show_(reply.json);
          },
          [this](const QString& message) {
            rest_.start();
            (refused_ ? refused_ : client_.on_refusal)(message);
          }});
}

}  // namespace leadline::ui
