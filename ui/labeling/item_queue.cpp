#include "ui/labeling/item_queue.hpp"

#include <QBuffer>
#include <QDateTime>
#include <QImageReader>

#include "ui/widgets/background.hpp"
#include "ui/widgets/controls.hpp"

namespace leadline::ui {
namespace {

constexpr std::size_t kItemsHeld = 3;
constexpr qint64 kAwayAfterMs = 15 * 60 * 1000;

struct Decoded {
  QImage picture;
  QSize pixels;
  QString problem;
};

Decoded decode(QByteArray bytes) {
  constexpr int kLongestSide = 2560;
  QBuffer buffer(&bytes);
  QImageReader reader(&buffer);
  const QSize pixels = reader.size();
  if (std::max(pixels.width(), pixels.height()) > kLongestSide) {
    reader.setScaledSize(pixels.scaled(kLongestSide, kLongestSide, Qt::KeepAspectRatio));
  }
  const QImage picture = reader.read().convertToFormat(QImage::Format_ARGB32_Premultiplied);
  return {picture, pixels, picture.isNull() ? reader.errorString() : QString()};
}

}  // namespace

ItemQueue::ItemQueue(View& view, std::function<void()> changed) : view_(view), changed_(std::move(changed)) {
  since_answer_.start();
  ask_again_.setSingleShot(true);
  ask_again_.callOnTimeout(this, [this] { fill(); });
  renewal_.setSingleShot(true);
  renewal_.callOnTimeout(this, [this] { renew(); });
}

ItemQueue::~ItemQueue() { give_back(); }

const Item* ItemQueue::current() const { return items_.empty() || items_.front().loading ? nullptr : &items_.front(); }

Item ItemQueue::take() {
  since_answer_.restart();
  Item item = std::move(items_.front());
  items_.pop_front();
  return item;
}

void ItemQueue::put_first(const Json& request) {
  items_.push_front({.request = request, .loading = request.value("picture", false)});
  load_picture(request);
}

void ItemQueue::give_back() {
  // A lease may have ended by itself, so a refusal is no news.
  Client& client = view_.client();
  for (const Item& item : std::exchange(items_, {})) {
    client.command(view_.path("release"), {{"request", item.request["id"]}}, {&client, {}, [](const QString&) {}});
  }
}

void ItemQueue::fill() {
  if (asking_ || items_.size() >= kItemsHeld) return;
  asking_ = true;
  const Json body{{"count", kItemsHeld - items_.size()},
                  {"resume", std::exchange(first_ask_, false)},
                  {"guess", true},
                  {"key", Client::new_key()}};
  view_.client().command(view_.path("ask"), view_.signed_body(body),
                         {this, [this](const Reply& reply) { receive(reply.json); },
                          [this](const QString& message) { receive({{"message", message.toStdString()}}); }});
}

void ItemQueue::receive(const Json& reply) {
  asking_ = false;
  const Json requests = reply.value("requests", Json::array());
  for (const Json& request : requests) {
    items_.push_back({.request = request, .loading = request.value("picture", false)});
    load_picture(request);
  }
  why_empty_ = qt(reply.value("message", ""));
  if (requests.empty()) {
    ask_again_.start(qRound(1000 * qBound(0.5, reply.value("retry_after_s", 30.0), 30.0)));
  } else {
    plan_renewal();
    fill();
  }
  changed_();
}

void ItemQueue::load_picture(const Json& request) {
  if (!request.value("picture", false)) return;
  const Json& id = request.at("id");
  const auto show = [this, id](const Decoded& decoded) {
    set_picture(id, decoded.picture, decoded.pixels, decoded.problem);
  };
  view_.client().get(
      view_.path("picture?item=" + url_part(qt(request.at("item")))),
      {this,
       [this, show](const Reply& reply) { in_background(this, [bytes = reply.bytes] { return decode(bytes); }, show); },
       [show](const QString& message) { show({.problem = message}); }});
}

void ItemQueue::set_picture(const Json& id, const QImage& picture, QSize pixels, const QString& problem) {
  const auto item = std::ranges::find_if(items_, [&](const Item& held) { return held.request["id"] == id; });
  if (item == items_.end()) return;
  *item = {item->request, picture, pixels, problem};
  if (item == items_.begin()) changed_();
}

void ItemQueue::plan_renewal() {
  if (renewal_.isActive() || items_.empty()) return;
  const QDateTime expiry = QDateTime::fromString(qt(items_.back().request.value("expires_at", "")), Qt::ISODateWithMs);
  // Bounded, since this machine's clock need not agree with the service's.
  renewal_.start(std::clamp<qint64>(QDateTime::currentDateTimeUtc().msecsTo(expiry) / 2, 1000, 300'000));
}

void ItemQueue::renew() {
  if (items_.empty()) return;
  renewal_.start();
  if (since_answer_.hasExpired(kAwayAfterMs) || view_.client().link() != Client::Link::kUp) return;
  for (const Item& item : items_) {
    view_.client().query(view_.path("renew"), {{"request", item.request["id"]}}, {this, {}, [](const QString&) {}});
  }
}

}  // namespace leadline::ui
