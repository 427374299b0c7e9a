#pragma once

#include <QCoreApplication>
#include <QNetworkAccessManager>
#include <QPointer>
#include <QTimer>
#include <QWebSocket>
#include <functional>
#include <list>
#include <memory>

#include <nlohmann/json.hpp>

#include "orchestrator/api/address.hpp"
#include "orchestrator/api/json.hpp"

namespace leadline::ui {

struct Reply {
  QByteArray bytes;
  Json json;  ///< Null unless the bytes are JSON.
};

/// What follows a call. Neither function runs once `context` is gone.
struct Then {
  QPointer<QObject> context;
  std::function<void(const Reply&)> done;
  /// Gets the service's sentence. Without it, the refusal goes to Client::on_refusal.
  std::function<void(const QString&)> refused;
};

/// Says where the service is now, or throws a sentence for the user.
using Locate = std::function<Address()>;

/// The station's line to the service. No call blocks, and none fails for want of a connection: each waits for the
/// service to return and is sent again.
class Client : public QObject {
  Q_DECLARE_TR_FUNCTIONS(Client)

 public:
  enum class Link { kDown, kUp, kTokenRefused };

  explicit Client(Locate locate);
  ~Client() override;

  /// These run side by side, and are dropped with their context. Paths follow /v1/.
  void get(const QString& path, Then then);
  void query(const QString& path, const Json& body, Then then);
  /// The service tells the kind of table by its content.
  void upload(const QString& path, const QByteArray& table, Then then);

  /// These reach the service one at a time, in order, whatever becomes of their context.
  void command(const QString& path, const Json& body, Then then = {});
  /// A command with a key of its own, so that the service stores it once however often it is sent.
  void answer(const QString& path, Json body, Then then = {});
  /// A `get` that waits for every command and answer before it.
  void after_commands(const QString& path, Then then);

  static std::string new_key();
  void use_token(const QString& token);

  Link link() const { return link_; }
  const QString& link_problem() const { return link_problem_; }
  int unacknowledged_answers() const;
  /// Whose token this is; known once the link has been up.
  const QString& caller() const { return caller_; }
  bool is_owner() const { return is_owner_; }

  /// The link, or the count of answers that wait for it, has changed.
  std::function<void()> on_link;
  std::function<void(const Json&)> on_event;
  std::function<void(const QString&)> on_refusal;

 private:
  struct Call;

  void enqueue(Call call);
  void send_waiting();
  void finish(const std::shared_ptr<Call>& call);
  void deliver(const Then& then, const Reply& reply, bool accepted);
  QNetworkRequest request(const QString& path) const;
  void greet();
  void listen(QNetworkReply& greeting);
  void set_link(Link link, const QString& problem);

  Locate locate_;
  Address address_;
  std::string typed_token_;
  Link link_ = Link::kDown;
  QString link_problem_;
  QString caller_;
  bool is_owner_ = false;
  std::list<std::shared_ptr<Call>> calls_;
  QNetworkAccessManager network_;
  QWebSocket events_;
  QTimer retry_, heartbeat_, silence_;
};

}  // namespace leadline::ui
