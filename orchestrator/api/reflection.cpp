#include "orchestrator/api/reflection.hpp"

#include <cctype>

namespace leadline::api::detail {

// g++ writes "[with auto* kField = (& probe<Ask>.Ask::count); …]", and Clang "[kField = &probe.count]".
std::string field_name(std::string_view signature) {
  signature = signature.substr(0, signature.find_first_of(";]", signature.find("kField")));
  signature = signature.substr(0, signature.find_last_not_of(")_") + 1);
  return std::string(signature.substr(signature.find_last_of(":.") + 1));
}

std::string enumerator_name(std::string_view identifier) {
  std::string name;
  for (const unsigned char letter : identifier.substr(1)) {
    if (std::isupper(letter) != 0 && !name.empty()) name += '_';
    name += static_cast<char>(std::tolower(letter));
  }
  return name;
}

}  // namespace leadline::api::detail
