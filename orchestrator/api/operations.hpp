#pragma once

#include <any>
#include <string>
#include <utility>

#include "orchestrator/api/calls.hpp"
#include "orchestrator/api/refusal.hpp"

namespace leadline {

/// One operation on a lab, however it arrived.
struct Call {
  std::string study;   ///< Empty for a call on the lab as a whole.
  std::any arguments;  ///< One of the structs in calls.hpp.
  api::Caller caller;
};

/// Something that carries out calls: a lab in this process, or a service.
class Operations {
 public:
  virtual ~Operations() = default;

  /// Returns the `Reply` of the call's struct. Throws a Refusal, or std::invalid_argument for bad input.
  virtual std::any perform(Call call) = 0;

  template <class Arguments>
  typename Arguments::Reply call(std::string study, Arguments arguments, api::Caller caller = {}) {
    return std::any_cast<typename Arguments::Reply>(
        perform({std::move(study), std::move(arguments), std::move(caller)}));
  }

  template <class Arguments>
  typename Arguments::Reply call(Arguments arguments) {
    return call("", std::move(arguments));
  }
};

}  // namespace leadline
