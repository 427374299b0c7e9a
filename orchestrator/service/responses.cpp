#include "orchestrator/service/responses.hpp"

#include <spdlog/spdlog.h>

#include "db/failures.hpp"
#include "orchestrator/api/http.hpp"
#include "orchestrator/lab/errors.hpp"

namespace leadline {
namespace {

Refusal without_particulars(const Refusal& refusal) {
  if (refusal.status == 507) {
    return {refusal.status, refusal.code,
            "The service's disk is full, so nothing was stored; try again when it has room."};
  }
  return {500, "internal", "The service could not carry out this call; its owner can read why in its log."};
}

}  // namespace

HttpResponse response_of(api::File reply, int status) {
  namespace http = boost::beast::http;
  HttpResponse response(static_cast<http::status>(status), 11);
  response.set(http::field::content_type, reply.content_type);
  response.set("X-Content-Type-Options", "nosniff");
  if (status == 401) response.set(http::field::www_authenticate, "Bearer");
  response.body() = std::move(reply.bytes);
  response.prepare_payload();
  return response;
}

HttpResponse response_of(const std::exception& error, bool to_owner) {
  Refusal refusal = refusal_of(error);
  const bool unusable_file = dynamic_cast<const db::Unusable*>(&error) != nullptr;
  if (refusal.status >= 500 || unusable_file) spdlog::error("{}", refusal.what());
  if (!to_owner && (refusal.status == 500 || refusal.status == 507 || unusable_file))
    refusal = without_particulars(refusal);
  return response_of({api::write_refusal(refusal), api::kJsonType}, refusal.status);
}

}  // namespace leadline
