#include "ui/service/client.hpp"

#include <QNetworkProxy>
#include <QNetworkReply>
#include <QUuid>
#include <algorithm>
#include <chrono>

namespace leadline::ui {
namespace {

constexpr const char* kJsonType = "application/json";
constexpr std::chrono::milliseconds kRetry{250}, kBackOff{5000}, kHeartbeat{2000}, kSilence{8000};

int http_status(const QNetworkReply& reply) {
  return reply.attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt();
}

Reply read_reply(QNetworkReply& network_reply) {
  Reply reply{.bytes = network_reply.isOpen() ? network_reply.readAll() : QByteArray()};
  if (network_reply.header(QNetworkRequest::ContentTypeHeader).toString().startsWith(kJsonType)) {
    reply.json = Json::parse(reply.bytes.cbegin(), reply.bytes.cend(), nullptr, false);
  }
  return reply;
}

QString error_field(const Reply& reply, const char* field, const QString& fallback = {}) {
  const Json::json_pointer path = Json::json_pointer("/error") / field;
  return reply.json.contains(path) && reply.json[path].is_string() ? QString::fromStdString(reply.json[path])
                                                                   : fallback;
}

/// Whether the service may not have seen the call, or its reply was cut short. 502 and 504 come from a proxy.
bool went_astray(const QNetworkReply& network_reply, const Reply& reply) {
  const int status = http_status(network_reply);
  return status == 0 || status == 502 || status == 504 || error_field(reply, "code") == "busy" ||
         (status < 300 && network_reply.error() != QNetworkReply::NoError);
}

QByteArray encoded(const Json& body) { return QByteArray::fromStdString(body.is_null() ? "{}" : body.dump()); }

}  // namespace

struct Client::Call {
  enum class Kind { kQuery, kCommand, kAnswer };

  Kind kind;
  QString path;
  Then then;
  QByteArray body;
  QByteArray content_type;  ///< Empty for a GET.
  QNetworkReply* in_flight = nullptr;

  bool ordered() const { return kind == Kind::kCommand || kind == Kind::kAnswer; }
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
    const Json event = Json::parse(message.toStdString(), nullptr, false);
    if (event.is_object() && on_event) on_event(event);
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

void Client::get(const QString& path, Then then) { enqueue({Call::Kind::kQuery, path, std::move(then)}); }

void Client::query(const QString& path, const Json& body, Then then) {
  enqueue({Call::Kind::kQuery, path, std::move(then), encoded(body), kJsonType});
}

void Client::upload(const QString& path, const QByteArray& table, Then then) {
  enqueue({Call::Kind::kQuery, path, std::move(then), table, "text/csv"});
}

void Client::command(const QString& path, const Json& body, Then then) {
  enqueue({Call::Kind::kCommand, path, std::move(then), encoded(body), kJsonType});
}

void Client::answer(const QString& path, Json body, Then then) {
  body["key"] = new_key();
  enqueue({Call::Kind::kAnswer, path, std::move(then), encoded(body), kJsonType});
  if (link_ != Link::kUp && on_link) on_link();
}

void Client::after_commands(const QString& path, Then then) { enqueue({Call::Kind::kCommand, path, std::move(then)}); }

std::string Client::new_key() { return QUuid::createUuid().toString(QUuid::Id128).toStdString(); }

void Client::use_token(const QString& token) {
  typed_token_ = token.trimmed().toStdString();
  set_link(Link::kDown, tr("Connecting…"));
}

int Client::unacknowledged_answers() const {
  return std::ranges::count_if(calls_, [](const auto& call) { return call->kind == Call::Kind::kAnswer; });
}

void Client::enqueue(Call call) {
  calls_.push_back(std::make_shared<Call>(std::move(call)));
  send_waiting();
}

void Client::send_waiting() {
  std::erase_if(calls_, [](const auto& call) { return !call->ordered() && !call->in_flight && !call->then.context; });
  if (link_ != Link::kUp) return;
  bool turn_taken = false;
  for (const std::shared_ptr<Call>& call : calls_) {
    if ((call->ordered() && std::exchange(turn_taken, true)) || call->in_flight) continue;
    QNetworkRequest outgoing = request(call->path);
    if (call->content_type.isEmpty()) {
      call->in_flight = network_.get(outgoing);
    } else {
      outgoing.setHeader(QNetworkRequest::ContentTypeHeader, call->content_type);
      call->in_flight = network_.post(outgoing, call->body);
    }
    connect(call->in_flight, &QNetworkReply::finished, this, [this, call] { finish(call); });
  }
}

void Client::finish(const std::shared_ptr<Call>& call) {
  QNetworkReply& network_reply = *std::exchange(call->in_flight, nullptr);
  network_reply.deleteLater();
  const Reply reply = read_reply(network_reply);
  if (http_status(network_reply) == 401) return set_link(Link::kTokenRefused, error_field(reply, "message"));
  if (went_astray(network_reply, reply)) {
    return set_link(Link::kDown, error_field(reply, "message", tr("The service has gone away.")));
  }
  if (const int status = http_status(network_reply);
      call->kind == Call::Kind::kAnswer && (status == 429 || status == 507)) {
    // Too many calls, or a full disk: nothing is wrong with the answer, so it is kept.
    set_link(Link::kDown, error_field(reply, "message"));
    return retry_.start(kBackOff);
  }
  calls_.remove(call);
  send_waiting();
  deliver(call->then, reply, http_status(network_reply) < 300);
}

void Client::deliver(const Then& then, const Reply& reply, bool accepted) {
  QString problem = error_field(reply, "message", tr("The service refused the call."));
  try {
    if (accepted && then.context && then.done) then.done(reply);
    if (accepted) return;
  } catch (const std::exception& error) {
    problem = tr("The service's reply could not be used (%1).").arg(error.what());
  }
  if (then.context && then.refused) return then.refused(problem);
  if (on_refusal) on_refusal(problem);
}

QNetworkRequest Client::request(const QString& path) const {
  QNetworkRequest outgoing(QUrl(QString::fromStdString(address_.url) + "/v1/" + path));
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
  QNetworkRequest outgoing = request("service");
  outgoing.setTransferTimeout(kSilence.count());
  QNetworkReply* greeting = network_.get(outgoing);
  connect(greeting, &QNetworkReply::finished, this, [this, greeting] { listen(*greeting); });
}

void Client::listen(QNetworkReply& greeting) {
  greeting.deleteLater();
  const Reply reply = read_reply(greeting);
  if (http_status(greeting) == 401) return set_link(Link::kTokenRefused, error_field(reply, "message"));
  if (!reply.json.contains("caller")) {
    const QString url = QString::fromStdString(address_.url);
    return set_link(Link::kDown, error_field(reply, "message", tr("No service answers at %1.").arg(url)));
  }
  caller_ = QString::fromStdString(reply.json["caller"].value("name", ""));
  is_owner_ = reply.json["caller"].value("role", "") == "owner";

  QNetworkRequest outgoing = request("events");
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
    for (const std::shared_ptr<Call>& call : calls_) {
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
