#pragma once

#include <exception>

#include <boost/beast/http/message.hpp>
#include <boost/beast/http/string_body.hpp>

#include "orchestrator/api/values.hpp"

namespace leadline {

using HttpResponse = boost::beast::http::response<boost::beast::http::string_body>;

HttpResponse response_of(api::File reply, int status = 200);

/// Logs a failure of the service's own. Its message may name the server's files, so only the owner is shown it.
HttpResponse response_of(const std::exception& error, bool to_owner);

}  // namespace leadline
