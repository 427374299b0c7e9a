#include "ui/service/client.hpp"

#include <QNetworkProxy>
#include <QNetworkReply>
#include <QUuid>
#include <algorithm>
#include <chrono>

#include "orchestrator/api/http.hpp"

namespace leadline::ui {
namespace {

constexpr std::chrono::milliseconds kRetry{250}, kBackOff{5000}, kHeartbeat{2000}, kSilence{8000};

int http_status(const QNetworkReply& reply) {
  return reply.attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt();
}

api::File body_of(QNetworkReply& reply) {
  return {reply.isOpen() ? reply.readAll().toStdString() : "",
          reply.header(QNetworkRequest::ContentTypeHeader).toString().toStdString()};
}

/// Whether the service may not have seen the call, or its reply was cut short. 502 and 504 come from a proxy.
bool went_astray(const QNetworkReply& reply) {
  const int status = http_status(reply);
  return status == 0 || status == 502 || status == 504 || (status < 300 && reply.error() != QNetworkReply::NoError);
}

}  // namespace

struct Client::Pending {
  Delivery delivery;
  const api::Route& route;
  api::HttpCall http;
  Callback<std::any> then;
  QNetworkReply* in_flight = nullptr;

  bool ordered() const { return delivery != Delivery::kQuery; }
};

Client::Client(Locate locate) : locate_(std::move(locate)) {
  // The token goes to the service and nowhere else.
  network_.setProxy(QNetworkProxy::NoProxy);
  network_.setRedirectPolicy(QNetworkRequest::ManualRedirectPolicy);
  events_.setProxy(QNetworkProxy::NoProxy);

  connect(&events_, &QWebSocket::connected, this, [this] { set_link(Link::kUp, {}); });
  connect(&events_, &QWebSocket::stateChanged, this, [this](QAbstractSocket::SocketState state) {
    if (state == QAbstractSocket::UnconnectedState) set_link(Link::kDown, tr("The service has gone away."));
  });
  connect(&events_, &QWebSocket::textMessageReceived, this, [this](const QString& message) {
    silence_.start(kSilence);
    api::Event event;
    try {
      event = api::read_event(message.toStdString());
    } catch (const std::exception&) {
      event = {};  // A later release may have more kinds of event. This one then stands for a change anywhere.
    }
    if (on_event) on_event(event);
  });

  // A pulled cable closes no socket, so only unanswered pings reveal it.
  connect(&events_, &QWebSocket::pong, this, [this] { silence_.start(kSilence); });
  heartbeat_.callOnTimeout(this, [this] {
    if (link_ == Link::kUp) events_.ping();
  });
  heartbeat_.start(kHeartbeat);
  silence_.setSingleShot(true);
  silence_.callOnTimeout(this, [this] { set_link(Link::kDown, tr("The service does not answer.")); });

  retry_.setSingleShot(true);
  retry_.callOnTimeout(this, [this] { greet(); });
  retry_.start(0);
}

Client::~Client() {
  events_.disconnect(this);
  for (QObject* reply : network_.children()) reply->disconnect(this);
}

std::string Client::new_key() { return QUuid::createUuid().toString(QUuid::Id128).toStdString(); }

void Client::use_token(const QString& token) {
  typed_token_ = token.trimmed().toStdString();
  set_link(Link::kDown, tr("Connecting…"));
}

int Client::unacknowledged_answers() const {
  return std::ranges::count_if(calls_, [](const auto& call) { return call->delivery == Delivery::kAnswer; });
}

void Client::enqueue(Delivery delivery, Call call, Callback<std::any> then) {
  const api::Route& route = api::route_of(call);
  calls_.push_back(std::make_shared<Pending>(Pending{delivery, route, api::to_http(std::move(call)), std::move(then)}));
  send_waiting();
  if (delivery == Delivery::kAnswer && link_ != Link::kUp && on_link) on_link();
}

void Client::send_waiting() {
  std::erase_if(calls_, [](const auto& call) { return !call->ordered() && !call->in_flight && !call->then.context; });
  if (link_ != Link::kUp) return;
  bool turn_taken = false;
  for (const std::shared_ptr<Pending>& call : calls_) {
    if ((call->ordered() && std::exchange(turn_taken, true)) || call->in_flight) continue;
    QNetworkRequest outgoing = request(call->http.target);
    if (call->http.method == "GET") {
      call->in_flight = network_.get(outgoing);
    } else {
      outgoing.setHeader(QNetworkRequest::ContentTypeHeader, call->http.content_type);
      call->in_flight = network_.post(outgoing, QByteArray::fromStdString(call->http.body));
    }
    connect(call->in_flight, &QNetworkReply::finished, this, [this, call] { finish(call); });
  }
}

void Client::finish(const std::shared_ptr<Pending>& call) {
  QNetworkReply& reply = *std::exchange(call->in_flight, nullptr);
  reply.deleteLater();
  if (went_astray(reply)) return set_link(Link::kDown, tr("The service has gone away."));
  const int status = http_status(reply);
  if (status < 300) {
    calls_.remove(call);
    send_waiting();
    return deliver(*call, body_of(reply));
  }
  const Refusal refusal = api::read_refusal(status, body_of(reply).bytes);
  if (status == 401) return set_link(Link::kTokenRefused, refusal.what());
  if (refusal.code == "busy") return set_link(Link::kDown, refusal.what());
  if (call->delivery == Delivery::kAnswer && (status == 429 || status == 507)) {
    // Too many calls, or a full disk: nothing is wrong with the answer, so it is kept.
    set_link(Link::kDown, refusal.what());
    return retry_.start(kBackOff);
  }
  calls_.remove(call);
  send_waiting();
  refuse(*call, refusal.what());
}

void Client::deliver(const Pending& call, api::File reply) {
  try {
    if (call.then.context) call.then.done(api::read_reply(call.route, std::move(reply)));
  } catch (const std::exception& error) {
    refuse(call, tr("The service's reply could not be used (%1).").arg(error.what()));
  }
}

void Client::refuse(const Pending& call, const QString& message) const {
  if (call.then.context && call.then.refused) return call.then.refused(message);
  if (on_refusal) on_refusal(message);
}

QNetworkRequest Client::request(const std::string& target) const {
  QNetworkRequest outgoing(QUrl(QString::fromStdString(address_.url + target)));
  outgoing.setRawHeader("Authorization",
                        QByteArray::fromStdString("Bearer " + (typed_token_.empty() ? address_.token : typed_token_)));
  return outgoing;
}

// A failed WebSocket handshake does not say why, so a plain call goes first.
void Client::greet() {
  try {
    address_ = locate_();
  } catch (const std::exception& error) {
    return set_link(Link::kDown, error.what());
  }
  QNetworkRequest outgoing = request(api::to_http({.arguments = api::GetService{}}).target);
  outgoing.setTransferTimeout(kSilence.count());
  QNetworkReply* greeting = network_.get(outgoing);
  connect(greeting, &QNetworkReply::finished, this, [this, greeting] { listen(*greeting); });
}

void Client::listen(QNetworkReply& greeting) {
  greeting.deleteLater();
  const int status = http_status(greeting);
  if (status >= 400) {
    return set_link(status == 401 ? Link::kTokenRefused : Link::kDown,
                    api::read_refusal(status, body_of(greeting).bytes).what());
  }
  try {
    const api::Route& route = api::route_of({.arguments = api::GetService{}});
    caller_ = std::any_cast<api::ServiceInfo>(api::read_reply(route, body_of(greeting))).caller;
  } catch (const std::exception&) {
    return set_link(Link::kDown, tr("No service answers at %1.").arg(QString::fromStdString(address_.url)));
  }

  QNetworkRequest outgoing = request("/v1/" + std::string(api::kEventsPath));
  QUrl url = outgoing.url();
  url.setScheme(url.scheme() == "https" ? "wss" : "ws");
  outgoing.setUrl(url);
  silence_.start(kSilence);
  events_.open(outgoing);
}

void Client::set_link(Link link, const QString& problem) {
  link_ = link;
  link_problem_ = problem;
  retry_.stop();
  if (link == Link::kUp) {
    send_waiting();
  } else {
    silence_.stop();
    const QSignalBlocker quiet(events_);
    events_.abort();
    for (const std::shared_ptr<Pending>& call : calls_) {
      if (!call->in_flight) continue;
      call->in_flight->disconnect(this);
      call->in_flight->abort();
      std::exchange(call->in_flight, nullptr)->deleteLater();
    }
    if (link == Link::kDown) retry_.start(kRetry);
  }
  if (on_link) on_link();
}

}  // namespace leadline::ui
